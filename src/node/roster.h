/* The traced processes: who they are, what CPU time they use, and when they end. One thread uses
 * it at a time. Processes in another PID namespace are not seen to end or to use CPU time
 * until they have been located. */
#pragma once

#include "node/arrival.h"
#include "node/catalog.h"

struct roster {
	struct catalog *catalog;
	uint64_t pid_namespace;
	int64_t start_ns;
	uint64_t seen_count; /* processes so far */
	int64_t cpu_ns;      /* that they had used when last looked at */
	uint64_t resource_count;
	arrival_list arrivals; /* not yet taken; kept only for an audit log */
	struct member {
		uint32_t serial; /* 0 while the slot is free */
		pid_t pid;
		bool is_visible; /* in our PID namespace */
		bool is_located; /* and seen to have the region, not just by its own word */
		int64_t first_seen_ns, cpu_ns;
		const struct resource *resource; /* for the service that it last recorded under */
	} members[WIRE_PROCESSES];
	int64_t ended_ns[WIRE_PROCESSES]; /* per slot: when it was found to have ended, or 0 */
};

void roster_init(struct roster *roster, struct catalog *catalog); /* of a zeroed one */

/* NULL if there is no such process. */
const struct resource *roster_resource(struct roster *roster, uint16_t slot,
                                       const struct symbol *service, int64_t now_ns);

/* Gives its id in our PID namespace, unless the slot has passed to another. */
void roster_locate(struct roster *roster, uint16_t slot, uint32_t serial, pid_t pid,
                   int64_t now_ns);

/* Appends those that have joined since the last call, even if they have ended. */
void roster_take_arrivals(struct roster *roster, int64_t now_ns, arrival_list *out);

/* Looks at every process, and fills in `ended_ns`. Returns whether any has ended. */
bool roster_poll(struct roster *roster, int64_t now_ns);

/* At the end, so that the points of a process that was seen only briefly are listed too. */
void roster_name_all(struct roster *roster);

/* Frees the slots and rings of those that have ended. Drain the rings first. */
void roster_release_ended(struct roster *roster);
