/* What a finding of the kind FINDING_STALL adds: threads that are stuck in one place, or were
 * for a while. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/symbol.h"

#define LEAD_UP_MAX 8

/* Why they are taken to be stuck, the surest first. The second to the fifth are of threads that
 * spin outside any known request. */
enum stall_sign {
	STALL_IN_REQUEST,    /* that has lasted far longer than others do */
	STALL_HOLDS_UP,      /* such a request waits for it */
	STALL_AMONG_SERVERS, /* it began in the same function as threads that serve requests */
	STALL_NO_ANSWERS,    /* its service has answered nothing meanwhile */
	STALL_ALONE,         /* it may well be background work */

	/* A hunt's, which were slower than its threshold. */
	STALL_SLOW_REQUEST,    /* it held its thread */
	STALL_OUTSIDE_REQUEST, /* other work did */
	STALL_LONG_TURN,       /* several requests did, in one turn of an event loop */
	STALL_QUEUED_BEHIND,   /* requests waited for one of those three */
	STALL_IN_QUEUE,        /* they lay unread, for no one reason */
	STALL_SET_ASIDE,       /* they were read, and then no thread worked on them */
};

/* The requests that a thread took up before a stall, the oldest first. */
struct lead_up {
	struct lead_up_event {
		const struct symbol *name;
		int64_t time_ns;
	} events[LEAD_UP_MAX];
	size_t count;
};

struct stall {
	enum stall_sign sign;
	size_t thread_count;
	int32_t pid, tid; /* of the one that has been stuck the longest */

	/* The rest is a hunt's. */
	enum stall_sign behind; /* for STALL_QUEUED_BEHIND, its culprit's sign */
	uint32_t culprit_id;    /* and that finding's id */
	bool is_cut_off;        /* the longest still lasted when the run or its process ended */
	bool has_namesake;      /* another cause has the same operation */
	uint64_t distinction;   /* from other causes that have the same operation */
	uint64_t count;         /* of stalls, or of the requests that waited */
	int64_t threshold_ns, longest_ns;
	int64_t longest_at_ns;  /* when that began */
	size_t sample_count;    /* of the stacks that its place is told from */
	struct lead_up lead_up; /* to the longest */
};

static inline bool stall_is_hunted(const struct stall *stall)
{
	return stall->sign >= STALL_SLOW_REQUEST;
}

const char *stall_sign_name(enum stall_sign sign);
