/* Watches for threads that stay in one request for too long. A zeroed watch is ready. */
#pragma once

#include "node/native/stalls/norms.h"
#include "node/native/stalls/straggler.h"

struct overdue {
	struct norms norms;
	struct post {
		const struct wire_ring *ring; /* NULL while nobody has it */
		pid_t pid, own_tid;
		struct stay stay;
		struct frame type; /* looked up once the stay has lasted */
		int64_t since_ns, seen_ns;
		bool is_answered; /* by another thread, so this one's work is its own affair */
		struct straggler *straggler;
	} posts[WIRE_RINGS];
};

void overdue_free(struct overdue *overdue);

/* Learns from the requests that have been handed over. */
void overdue_learn(struct overdue *overdue, const struct observation *observation);
/* Adds new stragglers, and marks those that have got on. */
void overdue_look(struct overdue *overdue, struct crew *crew, straggler_list *stragglers);

/* NULL if the thread has never been in a request. */
const struct post *overdue_post_of(const struct overdue *overdue, pid_t pid, pid_t tid);
