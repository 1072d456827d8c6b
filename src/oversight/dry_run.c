#include "oversight/dry_run.h"

enum check_outcome dry_run_verdict(const struct dry_run *run)
{
	vec_for_each(file, &run->files) {
		if (file->obstacle)
			return CHECK_REFUSED;
	}
	return rehearsal_verdict(&run->rehearsal);
}
