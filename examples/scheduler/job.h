/* A job, and its form in a message: "17 render 3 0 job-17.out". */
#pragma once

#include <stdbool.h>

#include "message.h"

enum job_kind {
	JOB_RENDER,
	JOB_COMPILE,
	JOB_SIMULATE,
	JOB_KINDS
};

struct job {
	int id;
	enum job_kind kind;
	int size;
	int niceness; /* higher gives way to others; below 0 is urgent */
	char output[64];
};

/* The request `verb`, followed by the job. */
void job_format(const struct job *job, const char *verb, struct message *request);
bool job_parse(struct job *job, const struct message *request);
