/* A program that has joined the region, by its own word. */
#pragma once

#include <sys/types.h>

#include "base/symbol.h"

struct arrival {
	uint32_t slot, serial;
	pid_t pid, forked_from; /* in its own PID namespace; the latter may be 0 */
	uint64_t pid_namespace;
	const struct symbol *executable; /* its name; may be NULL */
	int64_t seen_ns;
};

typedef VEC(struct arrival) arrival_list;

static inline bool arrival_is_same_process(const struct arrival *a, const struct arrival *b)
{
	return a->pid == b->pid && a->pid_namespace == b->pid_namespace;
}
