/* Sorts stalls by their cause, and makes the findings of each: one of the stalls themselves, and
 * one of the requests that queued behind them. */
#pragma once

#include "config/config.h"
#include "node/hunt/blame.h"
#include "node/hunt/tally.h"

struct stall_cause {
	struct finding finding; /* its place and its wait */
	struct episode *model;  /* that those are told from; NULL if no thread was held */
	struct haunt haunt;
	struct stall_cause *absorbed_by; /* once it has turned out to be the same; else NULL */
	struct hunt_tally stalls, victims;
	int64_t behind_ns; /* of the victims' time, what its stalls took */
	bool is_announced, are_victims_announced;
};

/* It is ready once the first two are set. */
struct stall_causes {
	int64_t threshold_ns;
	const struct config *config;
	VEC(struct stall_cause *) all, absorbed;
	uint64_t left_out; /* stalls whose causes were too many */
};

void stall_causes_free(struct stall_causes *causes);

/* Sets the episode's cause and trace. `awaited` is another thread's stall that it waited for, or
 * NULL. */
void stall_causes_add_stall(struct stall_causes *causes, struct episode *episode,
                            const struct episode *awaited);
void stall_causes_add_victim(const struct late_request *late, const struct episode *culprit);
/* One that no thread was held for. */
void stall_causes_add_stray(struct stall_causes *causes, const struct late_request *late);

struct finding cause_finding(const struct stall_causes *causes, const struct stall_cause *cause);
/* If it has any. */
struct finding cause_victims_finding(const struct stall_causes *causes,
                                     const struct stall_cause *cause);
