/* Which of the window's requests are diagnosed: the latest of each type. They are consecutive, so
 * queues stay visible, and they depend on the rows alone, not on who wrote them. */
#pragma once

#include "base/map.h"
#include "store/store.h"

struct chosen_group {
	const struct symbol *name;
	uint64_t version; /* of what the rows were chosen from; 0 if time alone may change them */
	VEC(struct request_row) rows; /* newest first */
	double scale;                 /* the weight of all its requests, over that of these */
	size_t cut_count;             /* passed over, for having too many spans */
};

/* A zeroed one is empty and ready. */
struct choice {
	struct group_summaries
		summaries; /* of all the window's requests, the largest group first */
	VEC(struct chosen_group) groups;
	uint64_t version; /* it differs if anything above does */
};

/* Replaces the choice. The store is asked only for the rows of groups that have changed. */
int choice_renew(struct choice *choice, struct store *store, struct time_range window,
                 struct error *err);
bool group_is_overflow(const struct symbol *name);
void choice_free(struct choice *choice);
