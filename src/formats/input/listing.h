/* From the INPUT arguments to the files that they name. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"

struct input {
	const char *path; /* NULL for standard input */
	const char *name; /* for messages */
	bool in_folder;   /* the user did not name it, so it need not hold traces */
};

/* A zeroed listing is empty and ready. */
struct listing {
	VEC(struct input) inputs;
	uint64_t total_bytes;
	bool has_pipe; /* so the total is unknown */
	struct arena arena;
};

/* Adds a file, "-", or all files under a folder in the order of their names. */
int listing_add(struct listing *listing, const char *argument, struct warnings *warnings,
                struct error *err);
void listing_free(struct listing *listing);
