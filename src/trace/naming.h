/* Names under which like is counted with like. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "trace/trace.h"

#define FAILED_GROUP_SUFFIX " (failed)" /* after the type, for the group of those that failed */

/* Remembers the templates of names. A zeroed one is ready. */
struct naming {
	struct map by_name;
	VEC(const struct symbol *) templates;
};

/* A name without ids or a query string: "GET /users/42?tab=a" is "GET /users/{id}". */
const struct symbol *naming_template(struct naming *naming, const struct symbol *name);

void naming_append_template(struct buffer *out, struct slice name); /* interns nothing */

static inline const struct symbol *naming_operation(struct naming *naming, const struct span *span)
{
	return naming_template(naming, span->name);
}

/* The root's service and route, such as "frontend GET /users/{id}". A root with a name that says
 * nothing ("GET", a gateway's catch-all) is typed by its URL, or by the first route beneath it. */
const struct symbol *naming_request_type(struct naming *naming, const struct trace *trace);
/* Appends the same, and does not intern it. */
void naming_write_request_type(struct naming *naming, const struct trace *trace,
                               struct buffer *out);

struct slice naming_path_of_url(struct slice url); /* without its query */

/* Whether a type is that of a health check or a scrape, which may outnumber all real requests. */
bool naming_is_housekeeping(const struct symbol *type);

/* What must be recorded for a request to get its type: one span, and some of its attributes. */
const struct span *naming_type_span(const struct trace *trace);
bool naming_type_needs(const struct span *type_span, const struct symbol *key);
bool naming_reads_key(const struct symbol *key); /* on any span */

void naming_free(struct naming *naming);
