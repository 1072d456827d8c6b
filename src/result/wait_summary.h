/* What a finding's time was spent waiting for, and so in which layer its cause lies. */
#pragma once

#include "trace/wait.h"

#define WAIT_REQUESTS_MIN 3 /* slow ones, that it takes to tell a wait */

/* The thread that had the lock or the processor. */
struct blocker {
	const struct symbol *name; /* NULL if there is none */
	int32_t pid, tid;          /* the pid is 0 if unknown; both are for the hypervisor */
	bool is_neighbour;         /* it is known to be of another program */
	struct id_text trace;      /* a request that it was serving; or empty */
	/* In a hunt, if known: the type of that request, and the function that it was in. */
	const struct symbol *request, *operation;
	enum wait_kind wait; /* what it mostly did meanwhile */
	double share;        /* of the wait */
};

/* Means over the slow requests. */
struct disk_traffic {
	double reads, writes;
	double bytes_each;
	double seek_share; /* of those, the ones that followed no other on the disk */
	double seek_bytes; /* their mean distance */
};

struct wait_summary {
	enum wait_kind kind;  /* WAIT_UNKNOWN until enough slow requests have shown it */
	size_t request_count; /* the slow ones whose states were seen */
	/* Of the place's variance; for consistent slowness, of its mean. */
	double shares[WAIT_KIND_COUNT];
	bool is_from_metrics;             /* no states were seen, only what the thread used */
	const struct symbol *system_call; /* that has most of it; or NULL */
	struct blocker blocker;
	struct disk_traffic disk;
	double page_faults; /* in a slow request */
};

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_CODE, /* the one local cause; the rest are the system's */
	CAUSE_NEIGHBOUR,
	CAUSE_CPU_LIMIT,
	CAUSE_MEMORY,
	CAUSE_DISK,
	CAUSE_NETWORK,
	CAUSE_CONFIGURATION,
};

bool wait_is_for_child(const struct wait_summary *wait); /* whose kind is WAIT_LOCK */
enum cause wait_cause(const struct wait_summary *wait);
/* Both are NULL for CAUSE_UNKNOWN. */
const char *cause_name(enum cause cause);
const char *cause_layer(enum cause cause); /* "local" or "system" */
