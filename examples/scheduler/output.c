#include "output.h"

#include <stdio.h>
#include <string.h>

#include "steps.h"

/* Planted bug: only names that end in ".tmp" are meant, but "index.tmpl" matches too. */
bool output_is_scratch(const char *name)
{
	return strstr(name, ".tmp") != NULL;
}

bool transfer_output(const struct pool *pool, int job_id, int bytes)
{
	struct message request;
	snprintf(request.text, sizeof(request.text), "OUTPUT %d %d\n", job_id, bytes);
	return endpoint_call(&pool->queue, &request) == bytes;
}

void discard_output(int job_id, int bytes)
{
	work(job_id, bytes / 100);
}
