/* A test on a request, as people type it: "http.status_code>=500", "host.name=db-*",
 * "duration>200ms". */
#pragma once

#include "base/error.h"
#include "trace/trace.h"

enum comparator {
	COMPARISON_EQUAL,
	COMPARISON_NOT_EQUAL,
	COMPARISON_LESS,
	COMPARISON_LESS_OR_EQUAL,
	COMPARISON_GREATER,
	COMPARISON_GREATER_OR_EQUAL,
};

struct condition {
	const struct symbol *key, *value;
	enum comparator comparison;
	bool is_number;
	double number; /* in nanoseconds for a duration */
};

int condition_parse(struct slice text, struct condition *out, struct error *err);
const char *condition_operator(const struct condition *condition);

/* The span's service, host or operation, if the key names one of those; else NULL. */
const struct symbol *condition_field(const struct span *span, const struct symbol *key);

/* `duration` and `error` are the root's. Any other key, `service` and `operation` among them, holds
 * if some span of the request, or its process, has such a value; under != if none has. */
bool condition_holds(const struct condition *condition, const struct trace *trace, uint32_t root);
