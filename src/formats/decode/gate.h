/* Stands between a decoder and the tables of symbols and resources, which never shrink, where the
 * input is not trusted. A reader that may meet a gate must give a span's resource first. */
#pragma once

#include "trace/span.h"

/* An attribute, an event or a link is one part, and takes about 50 bytes while it is decoded. */
#define GATE_PARTS_PER_SPAN 4

enum name_use {
	NAME_OF_SPAN,
	NAME_IN_SPAN,     /* a key or a scope */
	NAME_IN_RESOURCE, /* a key or the service */
};

struct gate {
	/* May return a stand-in, which is not interned, and which the next two then replace. */
	const struct symbol *(*name)(struct gate *gate, enum name_use use, struct slice text);
	const struct resource *(*resource)(struct gate *gate, const struct symbol *service,
	                                   struct attributes attributes);
	/* Returns NULL, or why the span is refused: "has no id". */
	const char *(*span)(struct gate *gate, struct span *span);
	int64_t parts_left; /* below 0, parts were left out, and what was decoded is void */
};

static inline bool gate_takes_parts(struct gate *gate, int count)
{
	if (gate)
		gate->parts_left -= count;
	return !gate || gate->parts_left >= 0;
}
