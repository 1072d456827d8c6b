/* What the steps from a script to its plan share. After the first error further ones are ignored,
 * and expressions are null, so a step need not check each call. */
#pragma once

#include "query/catalogue.h"
#include "query/nearest.h"
#include "query/syntax/tree.h"

struct planner {
	struct plan *plan;
	const struct script *script;
	const struct catalogue *catalogue; /* may be NULL */
	struct arena *scratch;
	uint32_t used_queries; /* a bit for each of the script's */
	unsigned depth;        /* of the term that is being resolved */
	bool has_failed;
	struct query_error *err;
};

/* One use of a query: the stages that its aliases stand for. */
struct scope {
	const struct query *query;
	uint32_t stages[PLAN_STAGES_MAX];           /* for each source */
	const struct scope *named[PLAN_STAGES_MAX]; /* for each source that is a named query */
	uint32_t sink;                              /* a stage */
};

/* Where a term stands, which decides what its names may mean. */
struct context {
	const struct scope *scope;
	size_t let_count;            /* a Let sees only those before it */
	bool sees_columns;           /* by the names that As gave them */
	const char *bars_aggregates; /* the message for one; NULL if they may stand here */
};

__attribute__((format(printf, 3, 4))) void
planner_fail(struct planner *planner, struct extent place, const char *format, ...);
/* For a name that the catalogue lacks: an error, or for running processes a warning. */
__attribute__((format(printf, 3, 4))) void
planner_doubt(struct planner *planner, struct extent place, const char *format, ...);

/* stages.c: adds the stages of one of the script's queries. Returns NULL after an error. */
const struct scope *planner_add_stages(struct planner *planner, size_t query_index,
                                       const char *alias_prefix);
size_t query_find_alias(const struct query *query, struct slice alias); /* or its source_count */

/* points.c: checks names against the catalogue. */
void planner_set_points(struct planner *planner, struct plan_stage *stage,
                        const struct source *source);
bool planner_is_exported(const struct planner *planner, uint32_t stage, struct slice field);
/* Returns whether any of the stage's points is known. */
bool planner_offer_fields(const struct planner *planner, uint32_t stage, struct nearest *nearest);
const struct expr *planner_field(struct planner *planner, uint32_t stage, struct name field);

/* names.c */
const struct expr *planner_resolve_name(struct planner *planner, struct context context,
                                        struct name name);

/* expressions.c */
struct context context_of(const struct scope *scope, const char *bars_aggregates);
const struct expr *planner_make_expr(struct planner *planner, struct extent place,
                                     struct expr expr);
const struct expr *planner_null(struct planner *planner);
const struct expr *planner_resolve(struct planner *planner, struct context context,
                                   const struct term *term);
const struct expr *planner_aggregate(struct planner *planner, struct context context,
                                     struct extent place, struct plan_aggregate aggregate);
/* All of the conditions, and `earlier`. Either may be missing, and so may the result. */
const struct expr *planner_conjoin(struct planner *planner, struct context context,
                                   const struct expr *earlier, const struct items *conditions);
/* Finds mistakes in a term that may never be used, and leaves the plan as it was. */
void planner_check(struct planner *planner, struct context context, const struct term *term);

/* columns.c: keys, columns, orderings and the limit. */
void planner_shape_result(struct planner *planner, const struct scope *scope);
