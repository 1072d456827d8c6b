/* From the text of a query to its plan. */
#pragma once

#include "query/catalogue.h"
#include "query/error.h"
#include "query/plan.h"

#define QUERY_BYTES_MAX 65536

/* Finds the mistakes that do not depend on what trace points there are. */
int query_check_syntax(const char *text, struct query_error *err);

/* Without a catalogue, every trace point and field is taken on trust, as for a live query. The plan
 * owes nothing to the text or the catalogue. */
int query_plan(const char *text, const struct catalogue *catalogue, struct plan **out,
               struct query_error *err);
