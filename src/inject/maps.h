/* The mappings of a process at one moment. Zeroed, it is empty and ready. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/vec.h"

#define MAPS_MEMFD_PREFIX "/memfd:"

struct mapping {
	uint64_t start, end, offset;
	uint64_t device, inode; /* of a file; else 0 */
	int protection;         /* PROT_READ... */
	const char *name;       /* a path, "[stack]" or ""; it lives until the next read */
};

struct maps {
	VEC(struct mapping) mappings; /* in order of address */
	struct buffer text;
};

int maps_read(struct maps *maps, pid_t pid, pid_t tid);
void maps_free(struct maps *maps);

/* All give NULL if there is none. */
const struct mapping *maps_at(const struct maps *maps, uint64_t address);
const struct mapping *maps_named(const struct maps *maps, const char *name);
const struct mapping *maps_region(const struct maps *maps); /* the start of a node's region */

static inline bool mapping_same_file(const struct mapping *a, const struct mapping *b)
{
	return a->device == b->device && a->inode == b->inode;
}
