/* Which advice runs at a point, and which of its fields a variable or an argument is. Names are
 * compared once per thread, and the answers are kept by number. */
#pragma once

#include "runtime/thread.h"

#pragma GCC visibility push(hidden)

#define POINT_BINDINGS 512
#define FUNCTION_BINDINGS 128
#define ATTRIBUTE_NONE UINT8_MAX

/* Where a field's value comes from: an attribute's number, or this plus an enum field_kind. */
#define SOURCE_BUILTIN WIRE_ATTRIBUTES_MAX

struct advice_needs {
	uint64_t attributes; /* a bit for each that it observes */
	uint8_t sources[ADVICE_FIELDS_MAX];
};

struct point_binding {
	uint32_t key;      /* the point's or the function's number, plus one */
	uint8_t attribute; /* of a variable */
	uint64_t advice, attributes;
	struct datum name;
};

/* A register is known by its parameter's name, and as argN or "return". */
struct register_binding {
	uint8_t attributes[2];
	uint8_t unused_bits;
	bool is_signed;
};

struct function_binding {
	struct point_binding point;
	uint32_t service_revision;
	struct register_binding values[WIRE_VALUE_RESULT + 1];
};

struct bindings {
	const struct advice_set *set;
	/* A bit for each advice that... */
	uint64_t packing, unpacking;
	uint64_t timed;  /* needs the clock */
	uint64_t ending; /* observes the duration */
	uint32_t attribute_count;
	const char *attribute_names[WIRE_ATTRIBUTES_MAX];
	struct advice_needs needs[ADVICE_MAX];
	struct point_binding points[POINT_BINDINGS];
	struct function_binding functions[FUNCTION_BINDINGS];
};

/* For a verified set, which must stay in place. False if it names too many attributes. */
bool bindings_reset(struct bindings *bindings, const struct advice_set *set);

__attribute__((cold, noinline)) void bindings_bind_point(struct bindings *bindings, uint16_t point);

static inline const struct point_binding *bindings_point(struct bindings *bindings, uint16_t point)
{
	const struct point_binding *binding = &bindings->points[point % POINT_BINDINGS];
	if (UNLIKELY(binding->key != point + 1U))
		bindings_bind_point(bindings, point);
	return binding;
}

const struct function_binding *bindings_function(struct bindings *bindings, uint16_t function);

struct datum name_datum(uint32_t name); /* of a name in the region */

#pragma GCC visibility pop
