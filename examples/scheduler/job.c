#include "job.h"

#include <stdio.h>
#include <string.h>

static const char *const kind_names[JOB_KINDS] = { "render", "compile", "simulate" };

void job_format(const struct job *job, const char *verb, struct message *request)
{
	snprintf(request->text, sizeof(request->text), "%s %d %s %d %d %s\n", verb, job->id,
	         kind_names[job->kind], job->size, job->niceness, job->output);
}

bool job_parse(struct job *job, const struct message *request)
{
	char kind[16];
	if (sscanf(request->text, "%*s %d %15s %d %d %63s", &job->id, kind, &job->size,
	           &job->niceness, job->output) != 5)
		return false;
	for (job->kind = 0; job->kind < JOB_KINDS; job->kind++) {
		if (strcmp(kind, kind_names[job->kind]) == 0)
			return true;
	}
	return false;
}
