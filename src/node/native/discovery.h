/* How functions become points: from a sampled stack, from their caller's code, from a call that was
 * seen, or because the engineer named them. */
#pragma once

#include "inject/stack.h"
#include "node/native/options.h"
#include "node/native/probes.h"

/* A process's code, and whose it is. */
struct scope {
	struct probes *probes;
	const struct symbol *service;
	const struct target *target;
};

/* Both append the points of the functions that they find, and of those functions' variables. */
void discover_stack(struct scope scope, const struct stack *stack, index_list *points);
void discover_callees(struct scope scope, uint32_t function, index_list *points);

/* The function that an indirect call of `caller`'s has reached; PROBED_NONE if it is unknown. */
uint32_t discover_callee(struct scope scope, uint64_t address);

/* Makes the module's own functions of this name points, which are off. It needs no target. */
void discover_by_name(struct scope scope, struct module *module, const struct symbol *name);

/* Pins what the options name in this module. */
void discover_named(struct scope scope, struct module *module,
                    const struct native_options *options);
