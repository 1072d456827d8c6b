/* The process that a span ran in. Resources are interned like symbols: equal ones are the same
 * pointer, live as long as the process, and may be made and read on any thread. */
#pragma once

#include "trace/attribute.h"

/* An attribute of the processes whose spans Pythia has recorded itself. */
#define TRACER_KEY SYMBOL("telemetry.sdk.name")
#define TRACER_NAME SYMBOL("pythia")

struct resource {
	const struct symbol *service;
	const struct symbol *host;    /* host.name, a pod's name, an address...; or NULL */
	struct attributes attributes; /* all but service.name */
	uint64_t hash;
};

/* Copies what it keeps, which is nothing that privacy.h hides. A NULL or empty `service` is taken
 * from the attribute service.name, and failing that is "unknown". */
const struct resource *resource_intern(const struct symbol *service, struct attributes attributes);

bool resource_key_names_host(const char *key);

static inline bool resource_is_traced_by_pythia(const struct resource *resource)
{
	return slice_is(attribute_slice(attributes_find(resource->attributes, TRACER_KEY)),
	                TRACER_NAME->text);
}
