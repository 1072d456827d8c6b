/* A patched place in a target's code, as people know it. */
#pragma once

#include "inject/target.h"
#include "wire/agent.h"
#include "wire/probes.h"

struct site {
	enum wire_slot_kind kind;
	uint64_t address;
	uint64_t module_address; /* as the module's file numbers it */
	/* Each is NULL if it is not known. */
	const struct symbol *module; /* its path */
	const struct symbol *function;
	const struct symbol *callee; /* of a call */
};

typedef VEC(struct site) site_list;

/* It may read symbol tables, so not while the target is stopped. */
struct site site_describe(const struct target *target, const struct wire_slot *slot);
const char *site_kind_name(enum wire_slot_kind kind); /* "hook", "entry" or "call" */
const char *site_hook_name(enum wire_hook hook);      /* NULL past the last */
