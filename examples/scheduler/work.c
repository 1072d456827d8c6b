#include <err.h>
#include <unistd.h>

#include "steps.h"

void work(int job_id, int micros)
{
	int extra_percent = job_id % 11;
	if (usleep(micros + micros * extra_percent / 100))
		warn("job %d was woken early", job_id);
}
