/* An image: the code of one executed program, which its forked children share. It is only read. */
#pragma once

#include "base/warnings.h"
#include "binary/source.h"
#include "node/hunt/spell.h"
#include "node/kernel/bpf/messages.h"
#include "node/outside/stacks/ownership.h"
#include "node/outside/stacks/perf_map.h"

struct code_image {
	size_t user_count;
	pid_t pid;
	const struct symbol *service;
	struct target *target; /* NULL if it cannot be read, and then: */
	struct error refusal;
	bool has_ended, may_open_later;
	struct ownership ownership;
	struct perf_map perf_map;
	int64_t refreshed_ns;
	bool has_met_unnamed_code, has_met_interpreter, has_met_optimiser;
	bool may_inline; /* if it is V8 */
};

/* Never fails: one that cannot be read has no functions. `fallback` may then be its name. */
struct code_image *code_image_open(pid_t pid, struct module_cache *cache,
                                   const struct symbol *fallback);
void code_image_release(struct code_image *image); /* accepts NULL */

struct named_stack {
	struct hunt_frame *frames; /* outermost first; the caller frees them */
	size_t depth;
	struct source_line jit_source; /* of the innermost own function, if a JIT made it */
};

struct named_stack code_image_name_stack(struct code_image *image, const struct tap_stack *copy);
void code_image_warn(const struct code_image *image, struct warnings *warnings);
