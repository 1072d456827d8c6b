/* Tells the audit log of every process that the agent comes into, however short its life. Without a
 * log, all of this does nothing. */
#pragma once

#include "audit/log.h"
#include "inject/target.h"
#include "node/collector.h"

/* One that never became a member of the crew: it was over too soon, or its memory is closed. */
struct visitor {
	struct arrival arrival;
	struct audit_process process;
};

struct attendance {
	struct collector *collector;
	arrival_list awaited; /* they have joined the region, and are not in the log yet */
	VEC(struct visitor) visitors;
	struct map entered;    /* a set of recent ones, by id and start */
	struct map injections; /* from a process to its enum injection_cause */
};

enum injection_cause {
	INJECTION_NAMED,
	INJECTION_DESCENDANT,
	INJECTION_PEER,
};

void attendance_free(struct attendance *attendance);

/* Before the target is touched, and after. */
void attendance_begin_injection(struct attendance *attendance, const struct target *target,
                                enum injection_cause cause);
void attendance_fail_injection(struct attendance *attendance, const struct target *target,
                               const char *reason);

/* For a new member, whose trail tells the rest. */
void attendance_enter(struct attendance *attendance, struct target *target, uint32_t serial);
/* Logs the others. `greeted` has for each slot the serial that the crew has dealt with. */
void attendance_settle(struct attendance *attendance, const uint32_t *greeted);
void attendance_finish(struct attendance *attendance);
