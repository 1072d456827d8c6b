/* The Pythia that a piece of shared memory belongs to, and what has become of it. */
#pragma once

#include <sys/types.h>

#include "base/symbol.h"

enum controller_state {
	CONTROLLER_NONE,
	CONTROLLER_RUNNING,
	CONTROLLER_STOPPED,
	CONTROLLER_FINISHED, /* it lives, and has let go */
	CONTROLLER_GONE,
};

struct controller {
	enum controller_state state;
	pid_t pid;
	/* The rest is known only if it can be seen from here. */
	const struct symbol *command; /* "attach" */
	uid_t uid;
};

/* What the memory itself says, if it can be read. */
enum lease {
	LEASE_UNKNOWN,
	LEASE_HOLDS,
	LEASE_EXPIRED,
	LEASE_GIVEN_UP,
};

/* `signature` is the end of a name that region_signed_name() made. */
struct controller controller_find(const char *signature, enum lease lease);
const char *controller_state_name(enum controller_state state);
