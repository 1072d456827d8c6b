/* A query as the command line gives it: its text, or @FILE. */
#pragma once

#include "base/buffer.h"
#include "query/query.h"

struct query_text {
	const char *origin; /* for messages: "query", or the file */
	struct buffer text;
};

/* Reads it, and checks its syntax. Returns 0; or STATUS_USAGE, having shown the mistake; or a
 * negative errno. It borrows the argument, and must be freed in any case. */
int query_text_load(struct query_text *query, const char *argument, struct error *err);
/* Returns 0; or STATUS_USAGE, having shown the mistake. `catalogue` may be NULL. */
int query_text_plan(const struct query_text *query, const struct catalogue *catalogue,
                    struct plan **out);
void query_text_free(struct query_text *query);
