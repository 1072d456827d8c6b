/* From a plan to the advice that runs it live, and from what that advice tallies back to a table.
 * docs/advice.md has the instructions and the optimisations. */
#pragma once

#include "base/error.h"
#include "query/table.h"

enum advice_form {
	ADVICE_OPTIMISED,
	ADVICE_PLAIN, /* the same rows, by packing every field and doing all else last */
};

/* What sets an installed query apart from the others. */
struct query_label {
	uint32_t query; /* random, and never 0 */
	uint8_t slot;   /* below TALLY_QUERIES_MAX */
};

/* Appends advice for each stage, in the plan's order and with the plan's fields. If the query is
 * too large for that, or the set too full, it fails with -E2BIG and the set's count stays. */
int query_compile(const struct plan *plan, enum advice_form form, struct query_label label,
                  struct advice_set *set, struct error *err);

/* Appends a listing of that advice, which is safe to show in a terminal. */
void query_explain(const struct plan *plan, enum advice_form form, struct buffer *out);

/* Adds the query's groups and losses to a table of its plan. Nothing in the tally is trusted. */
void query_merge_tally(const struct plan *plan, struct query_label label, const struct tally *tally,
                       struct table *table);
