/* A rehearsal, as text and as JSON. */
#pragma once

#include "oversight/rehearsal.h"

struct planned_file {
	const char *flag, *path;
	int obstacle; /* an errno, if it could not be written */
};

/* The rehearsal, and what only the command line knows. */
struct dry_run {
	const char *command;
	struct rehearsal rehearsal;
	VEC(struct planned_file) files;
};

enum check_outcome dry_run_verdict(const struct dry_run *run);
void dry_run_write_text(FILE *out, const struct dry_run *run);
void dry_run_write_json(FILE *out, const struct dry_run *run);
