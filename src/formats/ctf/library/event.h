/* An event of a CTF trace, and its fields by name. It is valid until the next one is read. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "base/vec.h"
#include "trace/attribute.h"

struct ctf_event {
	const struct symbol *name;
	int64_t time_ns;
	uint32_t cpu;
	const bt_field *payload, *context; /* either may be NULL */
};

typedef VEC(struct attribute) attribute_list;

/* Each reads a member of a structure, which may be NULL. */
bool field_exists(const bt_field *structure, const char *name);
int64_t field_int(const bt_field *structure, const char *name, int64_t otherwise);
struct slice field_text(const bt_field *structure, const char *name);           /* or empty */
const struct symbol *field_symbol(const bt_field *structure, const char *name); /* or NULL */
/* An array of integers; the length of any other member is 0. */
size_t field_length(const bt_field *structure, const char *name);
int64_t field_element(const bt_field *structure, const char *name, size_t index);

/* Adds the members that are numbers or text. A name that is taken gets `prefix` in front. */
void fields_to_attributes(const bt_field *structure, const char *prefix, attribute_list *out,
                          struct arena *arena);

/* Of the trace's environment, such as "hostname". */
const struct symbol *environment_text(const bt_trace *trace, const char *name); /* or NULL */
int64_t environment_int(const bt_trace *trace, const char *name);               /* or 0 */
