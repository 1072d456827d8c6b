#include "formats/json/envelope.h"

enum json_level envelope_inner_level(enum json_level level, struct slice key)
{
	switch (level) {
	case LEVEL_DOCUMENT:
		/* Jaeger's API, its version 3, and Tempo's version 2. */
		if (slice_is(key, "data") || slice_is(key, "result") || slice_is(key, "trace"))
			return LEVEL_DOCUMENT;
		if (slice_is(key, "resourceSpans") || slice_is(key, "resource_spans") ||
		    slice_is(key, "batches"))
			return LEVEL_RESOURCE_SPANS;
		return LEVEL_NONE;
	case LEVEL_RESOURCE_SPANS:
		if (slice_is(key, "scopeSpans") || slice_is(key, "scope_spans") ||
		    slice_is(key, "instrumentationLibrarySpans") ||
		    slice_is(key, "instrumentation_library_spans"))
			return LEVEL_SCOPE_SPANS;
		return LEVEL_NONE;
	case LEVEL_SCOPE_SPANS:
		return slice_is(key, "spans") ? LEVEL_SPAN : LEVEL_NONE;
	default:
		return LEVEL_NONE;
	}
}

bool envelope_is_context(enum json_level level, struct slice key)
{
	if (level == LEVEL_RESOURCE_SPANS)
		return slice_is(key, "resource");
	return level == LEVEL_SCOPE_SPANS &&
	       (slice_is(key, "scope") || slice_is(key, "instrumentationLibrary") ||
	        slice_is(key, "instrumentation_library"));
}
