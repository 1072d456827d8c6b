/* The places in a module's code where a probe can go. They belong to the module.
 *
 * A probe needs a window: five or more bytes of whole instructions, which nothing enters but at
 * their start. A call's window ends with the call, so no return address lies within any. */
#pragma once

#include "binary/module.h"

enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_NO_ROOM,
	OBSTACLE_BRANCH_TARGET,
	OBSTACLE_UNMOVABLE,
	OBSTACLE_CROSSES_PAGE, /* a write could be cut in two */
	OBSTACLE_RETURNS_TWICE,
	OBSTACLE_READS_RETURN_ADDRESS,
	OBSTACLE_NO_FUNCTION, /* it is not called or does not return as the ABI says */
	OBSTACLE_UNDECODABLE,
	OBSTACLE_COUNT,
};

const char *obstacle_text(enum obstacle obstacle);

struct window {
	uint64_t start;
	uint8_t length;
	enum obstacle obstacle; /* with one, the rest means nothing */
};

struct call_site {
	uint64_t address, end; /* of the instruction */
	uint64_t target;       /* in this module; or 0 */
	/* A dynamic symbol, called through the PLT or the GOT; or NULL. */
	const struct symbol *import;
	bool is_tail; /* a jump to another function, which has no window */
	struct window window;
};

/* The calls in a function and its other parts. With neither target nor import, one is indirect. */
const struct call_site *sites_in(struct module *module, const struct function *function,
                                 size_t *out_count);
const struct call_site *site_returning_to(struct module *module, uint64_t address); /* or NULL */
/* At its start, or after its endbr64. A call can be only its last instruction. It may overlap the
 * window of the function's first call. */
struct window site_of_entry(struct module *module, const struct function *function);

/* The module's calls, other than tail calls, by their obstacle. */
struct site_census {
	size_t total, by_obstacle[OBSTACLE_COUNT];
};

struct site_census sites_census(struct module *module);
