/* A private temporary folder. A child process removes it, so it goes however Pythia ends. A zeroed
 * one is ready, and nothing is made until it is needed. */
#pragma once

#include <sys/types.h>

#include "base/arena.h"
#include "base/error.h"

struct scratch {
	char *path;
	size_t folder_count;
	pid_t janitor;
	int lifeline; /* the janitor sets to work when this pipe closes */
	struct arena arena;
};

/* Makes an empty folder within it. The path lives until scratch_remove(). */
int scratch_add_folder(struct scratch *scratch, const char **out_path, struct error *err);
void scratch_remove(struct scratch *scratch);
