/* Watches servers for threads that neither sleep nor do I/O, and owe no known request an answer.
 * One that was stuck before Pythia came looks like that. A zeroed watch is ready. */
#pragma once

#include "node/native/stalls/overdue.h"

struct runner {
	pid_t pid, tid;
	uint64_t activity; /* a hash of the counts that I/O moves */
	uint64_t sleeps;
	uint64_t patches; /* the revisions of its process's; a change has stopped it */
	unsigned tries;   /* its straggler's; each has stopped it */
	uint64_t answers; /* of its service, when it began to spin */
	int64_t since_ns;
	bool is_dismissed; /* its process serves nothing */
	struct straggler *straggler;
};

typedef VEC(struct runner) runner_list;

struct spinners {
	runner_list runners; /* the threads that could run at the last look */
	int64_t due_ns;
};

void spinners_free(struct spinners *spinners);

/* Adds new stragglers, and marks those that have got on. It looks only now and then. */
void spinners_look(struct spinners *spinners, struct crew *crew, const struct overdue *overdue,
                   straggler_list *stragglers);
