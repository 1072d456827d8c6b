/* The occurrences of one kind of stall: their count, their request types, and portraits of the
 * longest. A zeroed tally is ready. */
#pragma once

#include "node/hunt/portrait.h"
#include "result/report.h"

struct occurrence {
	struct hunt_thread thread;
	const struct symbol *type; /* NULL outside any request */
	int64_t start_ns, length_ns;
	bool is_cut_off;
	struct lead_up lead_up;
};

struct hunt_tally {
	uint64_t count;
	int64_t total_ns, first_ns;
	struct occurrence longest;
	VEC(struct type_tally) types;
	VEC(pid_t) threads;
	struct map known_threads; /* the same, as a set */
	struct exhibit {
		struct portrait portrait;
		bool is_published;
	} exhibits[FINDING_EXAMPLES_MAX];
};

struct type_tally {
	const struct symbol *type;
	uint64_t count;
	int64_t longest_ns;
};

typedef VEC(struct trace) portrait_list; /* it borrows them */

void hunt_tally_free(struct hunt_tally *tally);

/* Returns an empty place for its portrait, if it is to be an example; else NULL. */
struct portrait *hunt_tally_add(struct hunt_tally *tally, const struct occurrence *occurrence);
void hunt_tally_absorb(struct hunt_tally *tally, struct hunt_tally *other); /* empties that */

/* Fills in the finding's groups, figures and examples, given its service. */
void hunt_tally_describe(const struct hunt_tally *tally, struct finding *finding);
/* Recording is sampled, and knows no queue, so a group may have missed its slowest request. */
void hunt_tally_stretch_groups(const struct hunt_tally *tally, struct report *report);

void hunt_tally_list_portraits(const struct hunt_tally *tally, portrait_list *out);
void hunt_tally_publish_portraits(struct hunt_tally *tally, portrait_list *out); /* the new ones */
