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

/* Of those that, live, are known too late to be joined to a point inside their own. A plan that is
 * not made for recorded traces has these warnings already. */
void plan_warn_of_late_fields(struct plan *plan);
