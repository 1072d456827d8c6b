/* What a kernel event's name means, in the spellings of LTTng and of perf. */
#pragma once

#include "base/symbol.h"

enum role {
	ROLE_NONE,
	ROLE_SWITCH,
	ROLE_WAKING, /* in the waker's context */
	ROLE_WAKEUP, /* perhaps on the processor of the woken */
	ROLE_FIRST_WAKEUP,
	ROLE_FORK,
	ROLE_EXEC,
	ROLE_DUMP,
	ROLE_CALL,
	ROLE_RETURN,
	ROLE_FAULT,
	ROLE_DISK_INSERT,
	ROLE_DISK_ISSUE,
	ROLE_DISK_COMPLETE,
	ROLE_PACKET,
	ROLE_INTERRUPT,
	ROLE_SOFT_INTERRUPT,
	ROLE_TIMER,
	ROLE_INTERRUPT_END, /* of any of those three */
};

#define ROLE_BIT(role) (1U << (role))

struct meaning {
	enum role role;
	const struct symbol *system_call; /* may be NULL */
};

struct meaning meaning_of(const char *name);
