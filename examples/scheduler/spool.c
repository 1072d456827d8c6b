#include "spool.h"

#include <err.h>
#include <stdio.h>
#include <sys/mman.h>

static int journal;

void spool_open(void)
{
	journal = memfd_create("journal", 0);
	if (journal < 0)
		err(1, "cannot open the journal");
}

void spool_log_submission(int job_id)
{
	if (dprintf(journal, "%d submitted\n", job_id) < 0)
		warn("cannot log job %d", job_id);
}

void spool_log_completion(int job_id, int output_bytes)
{
	if (dprintf(journal, "%d completed with %d bytes\n", job_id, output_bytes) < 0)
		warn("cannot log job %d", job_id);
}

bool spool_store_output(int job_id, int bytes)
{
	return dprintf(journal, "%d stored %d bytes\n", job_id, bytes) > 0;
}
