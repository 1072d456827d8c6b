/* What a finding of the kind FINDING_STALL adds: threads that are stuck in one place. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/symbol.h"

#define LEAD_UP_MAX 8

/* Why they are taken to be stuck, the surest first. All but the first are of threads that spin
 * outside any known request. */
enum stall_sign {
	STALL_IN_REQUEST,    /* that has lasted far longer than others do */
	STALL_HOLDS_UP,      /* such a request waits for it */
	STALL_AMONG_SERVERS, /* it began in the same function as threads that serve requests */
	STALL_NO_ANSWERS,    /* its service has answered nothing meanwhile */
	STALL_ALONE,         /* it may well be background work */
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
};

const char *stall_sign_name(enum stall_sign sign);
