/* The ways to divide one set of requests into two sides. */
#pragma once

#include "analysis/compare/sides.h"
#include "result/report.h"
#include "trace/selection.h"

/* Each way fills in `chosen` and the names of the comparison's sides, and warns of what it saw if a
 * side stays empty. Those that can fail do so if no request has the attribute. */
struct divider {
	const struct selection *selection; /* not empty */
	enum side *chosen;                 /* one for each of its requests */
	const struct symbol *key;          /* set to the attribute that decided, if one did */
	struct report *report;
};

void divide_at(struct divider *divider, int64_t at_ns);
int divide_on_condition(struct divider *divider, const struct condition *condition,
                        struct error *err);
/* `by` is "key", or "key=before,after". */
int divide_by_attribute(struct divider *divider, const char *by, struct error *err);
int divide_by_attribute_check(const char *by, struct error *err);

/* Says that no request has the attribute, and names some that they do have. */
int attribute_is_unknown(const struct selection *selection, const struct symbol *key,
                         struct error *err);
