/* What the user should know about a run that still went on. A zeroed list is empty and ready; one
 * thread uses it at a time. The texts may hold users' bytes: escape them on the way out. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#define WARNINGS_MAX 100

struct warnings {
	VEC(const char *) texts;
	size_t omitted; /* those beyond WARNINGS_MAX */
	struct arena arena;
};

/* A text that is already in the list is not added again. */
__attribute__((format(printf, 2, 3))) void warnings_add(struct warnings *warnings,
                                                        const char *format, ...);
void warnings_add_all(struct warnings *warnings, const struct warnings *others);
void warnings_free(struct warnings *warnings);
