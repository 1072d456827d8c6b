/* What would be patched in a program, worked out by the code that would patch it. */
#pragma once

#include "inject/site.h"
#include "node/native/options.h"

struct footprint {
	uint64_t key; /* the same for processes with the same modules */
	bool has_own_skeleton;
	site_list hooks;
	site_list pinned; /* the probes that the flags, the configuration and the queries ask for */
	/* In the program's own code, as far as the search might go. */
	size_t functions, probeable_functions, call_sites, probeable_call_sites;
};

uint64_t footprint_key(const struct target *target);
/* The target is only read, and need not have a process. */
int footprint_measure(const struct target *target, const struct symbol *service,
                      const struct native_options *options, struct footprint *out,
                      struct error *err);
void footprint_free(struct footprint *footprint);
