/* The objects and arrays that only wrap records, for all JSON formats at once. The splitter steps
 * into these, so that one huge document becomes many small records. */
#pragma once

#include "base/slice.h"

enum json_level {
	LEVEL_NONE,
	LEVEL_DOCUMENT,       /* a wrapper, or a record that needs no context */
	LEVEL_RESOURCE_SPANS, /* OTLP from here on */
	LEVEL_SCOPE_SPANS,
	LEVEL_SPAN,
};

/* For an object at `level`: the level of what its member `key` holds, if that leads to spans. */
enum json_level envelope_inner_level(enum json_level level, struct slice key);
/* Whether the member is the resource or the scope of the spans within. */
bool envelope_is_context(enum json_level level, struct slice key);
