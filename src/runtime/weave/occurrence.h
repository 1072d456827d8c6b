/* An occurrence: one passing of a point, kept while some advice still waits for its variables or
 * its end. A span may end on any thread or never, so they come from one bounded pool per process.
 * When that is empty one is taken from its holder, who later finds its id void and counts a loss.
 *
 * Threads may race for one. That can spoil a value but cause no fault: it holds no pointer that is
 * read along with a type. */
#pragma once

#include "runtime/thread.h"

#pragma GCC visibility push(hidden)

#define OCCURRENCES_MAX 8192

typedef uint64_t occurrence_id; /* its generation, times OCCURRENCES_MAX, plus its index; or 0 */

struct value {
	uint32_t type, length; /* as in a datum */
	uint64_t bits;         /* of a number */
};

struct occurrence {
	uint64_t generation;
	uint64_t identity; /* of the process, and `revision` of the queries, that it is for */
	uint32_t revision;
	uint32_t key; /* of its binding */
	bool is_function, is_moment;
	uint64_t waiting; /* a bit for each advice that has yet to run */
	uint64_t wanted;  /* and for each attribute that they observe */
	uint64_t known;   /* of those: it has its value, or never will */
	uint64_t given;   /* it has a value */
	uint64_t request;
	uint64_t begin_ticks;
	struct value values[WIRE_ATTRIBUTES_MAX];
	struct baggage seen;
	char texts[WIRE_ATTRIBUTES_MAX][WIRE_STRING_MAX];
};

struct weaver;

extern struct occurrence *occurrences;

bool occurrences_prepare(void); /* may make a system call */

occurrence_id occurrence_take(struct weaver *weaver);
/* The id must be valid. The weaver may be NULL. */
void occurrence_release(struct weaver *weaver, occurrence_id id);

static inline struct occurrence *occurrence_at(occurrence_id id)
{
	return &occurrences[id % OCCURRENCES_MAX];
}

/* NULL if the id is 0 or void. */
static inline struct occurrence *occurrence_find(occurrence_id id)
{
	return id && occurrence_at(id)->generation == id / OCCURRENCES_MAX ? occurrence_at(id)
	                                                                   : NULL;
}

#pragma GCC visibility pop
