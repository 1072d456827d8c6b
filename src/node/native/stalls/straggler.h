/* A straggler: a thread that seems to be stuck, and is sampled to learn where and on what. */
#pragma once

#include "node/native/crew.h"
#include "node/native/stalls/culprit.h"
#include "node/native/stalls/glance.h"
#include "node/native/stalls/stay.h"
#include "node/native/stalls/tripwire.h"

struct straggler {
	/* Set by whoever names it. */
	pid_t pid, tid;
	const struct wire_ring *ring; /* NULL if it has none */
	struct stay stay;
	struct frame type;          /* of its request; the name may be NULL */
	const struct symbol *group; /* the same; NULL if unknown */
	enum stall_sign sign;
	int64_t since_ns, seen_ns; /* when it was first and last seen stuck */

	struct stack_samples samples;
	struct tripwire tripwire;
	int64_t due_ns; /* of the next sample */
	uint64_t first_sleeps;
	unsigned tries, steady_tries; /* in all, and since the culprit last changed */
	unsigned waits[WAIT_KIND_COUNT];
	struct glance glances[WAIT_KIND_COUNT]; /* the latest of each kind */
	bool has_woken, has_polled;

	bool is_located;        /* from then on, the next is valid */
	struct finding finding; /* its place and its wait */
	struct stay blocker_stay;
	int64_t noticed_ns; /* on the clock of the spans */
	bool has_ended;
};

typedef VEC(struct straggler *) straggler_list;

void straggler_free(struct straggler *straggler);

/* Takes one sample, and sets when the next is due. */
void straggler_sample(struct straggler *straggler, struct target *target);
/* Locates it at once, if its latest sample shows it where a located one of its process spins. With
 * many of those, each sample has to wait for a processor. */
void straggler_follow(struct straggler *straggler, const struct straggler *leader,
                      const struct target *target);
struct glance straggler_usual_glance(const struct straggler *straggler);
