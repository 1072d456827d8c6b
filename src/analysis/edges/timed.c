#include "analysis/edges/timed.h"

#include "base/text.h"
#include "base/units.h"

void warn_of_untimed(struct warnings *warnings, size_t count)
{
	if (count)
		warnings_add(warnings, "%s request%s left out: the root has no start or no end",
		             count_text(count).text, plural(count));
}
