/* A query with its names resolved: what the evaluator runs over traces, and what is compiled to
 * advice. Named queries and Let are already written out in place. docs/query.md has the language.
 *
 * The stages form a tree. Each time one of a stage's points is passed, the stage has an
 * *occurrence*. Its tuples are its own fields, crossed with the tuples that each input offers at
 * that moment, and kept if they pass the stage's filter. The sink's tuples make the result.
 *
 * A plan owns all that it points to, and any number of threads may read it. */
#pragma once

#include "advice/advice.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/symbol.h"
#include "base/warnings.h"

#define PLAN_STAGES_MAX 16
#define PLAN_FIELDS_MAX 32  /* of one stage */
#define PLAN_COLUMNS_MAX 32 /* and as many keys, and aggregates */
#define PLAN_TERMS_MAX 512  /* of one expression, so code that walks one may recurse */

/* In a query, for an attribute that is named like a field of every point. */
#define ATTRIBUTE_PREFIX "attr."

struct plan_field {
	enum field_kind kind;
	const struct symbol *name;
};

enum expr_kind {
	EXPR_CONSTANT,
	EXPR_FIELD,
	EXPR_OPERATION,
	/* Only in columns, orderings and `having`, which in turn have no EXPR_FIELD. */
	EXPR_KEY,
	EXPR_AGGREGATE,
};

struct expr {
	enum expr_kind kind;
	struct datum constant;
	uint32_t stage; /* of a field */
	uint32_t index; /* into the stage's fields, the keys or the aggregates */
	enum datum_op op;
	const struct expr *left, *right; /* `right` is NULL if the operation takes one operand */
	uint32_t stages;                 /* a bit for each stage whose fields it reads */
	uint32_t terms;                  /* its size */
};

/* Which of a stage's occurrences, among those that happened before one of `next`, offer it their
 * tuples. They are in order of their timestamps. */
enum choice {
	CHOICE_ALL,
	CHOICE_FIRST,
	CHOICE_MOST_RECENT,
};

struct plan_point {
	const struct symbol *name;
	bool is_glob;
};

#define STAGE_NONE UINT32_MAX

struct plan_stage {
	const char *alias;
	const struct plan_point *points; /* a point that matches several still occurs once */
	uint32_t point_count;
	struct plan_field fields[PLAN_FIELDS_MAX];
	uint32_t field_count;

	uint32_t next;   /* the stage that it is an input of; STAGE_NONE for the sink */
	uint32_t inputs; /* a bit for each stage whose `next` this is */
	enum choice choice;
	uint32_t choice_count;

	/* The sink of the query, or of a named one. Only such a stage has a filter, and only there
	 * is an occurrence without tuples passed over by `choice`. */
	bool ends_query;
	const struct expr *filter; /* of this stage and those before it; NULL for none */
};

enum aggregate_kind {
	AGGREGATE_COUNT, /* of the values that are not null */
	AGGREGATE_SUM,
	AGGREGATE_MIN,
	AGGREGATE_MAX,
	AGGREGATE_AVERAGE,
	AGGREGATE_QUANTILE,
};

struct plan_aggregate {
	enum aggregate_kind kind;
	const struct expr *operand; /* NULL for a COUNT of tuples */
	double quantile;            /* from 0 to 1 */
};

struct plan_column {
	const char *name;
	const struct expr *value;
};

struct plan_ordering {
	const struct expr *value;
	bool descends;
};

struct plan {
	const char *text;
	struct plan_stage stages[PLAN_STAGES_MAX]; /* inputs first, so the sink is the last */
	uint32_t stage_count;

	/* Tuples are counted and aggregated by their keys. */
	const struct expr *keys[PLAN_COLUMNS_MAX];
	struct plan_aggregate aggregates[PLAN_COLUMNS_MAX];
	uint32_t key_count, aggregate_count;

	/* The rest says how those groups become rows, which is no concern of advice. */
	bool lists_tuples; /* the query does not aggregate: a group makes a row for each tuple */
	const struct expr *having; /* which groups make rows; NULL for all */
	struct plan_column columns[PLAN_COLUMNS_MAX];
	struct plan_ordering orderings[PLAN_COLUMNS_MAX];
	uint32_t column_count, ordering_count;
	uint64_t limit; /* of rows; UINT64_MAX for none */

	struct warnings warnings;
	struct arena arena;
};

static inline const struct plan_stage *plan_sink(const struct plan *plan)
{
	return &plan->stages[plan->stage_count - 1];
}

bool plan_point_matches(const struct plan_point *point, const struct symbol *name);
bool plan_stage_matches(const struct plan_stage *stage, const struct symbol *point);

bool plan_same_expr(const struct expr *a, const struct expr *b); /* accepts NULL */
/* Appends the expression as it could be written in a query: `incr.delta * 2`. */
void plan_format_expr(const struct plan *plan, const struct expr *expr, struct buffer *out);
void plan_format_field(const struct plan_field *field, struct buffer *out); /* without its alias */
void plan_format_name(struct slice name, struct buffer *out); /* in quotes, if it needs them */

const char *aggregate_name(enum aggregate_kind kind);
/* Of the fields that every point has. Any other name is of FIELD_ATTRIBUTE, whose name is NULL. */
const char *field_kind_name(enum field_kind kind);
enum field_kind field_kind_named(struct slice name);

/* `read` gives the value of a field, a key or an aggregate. */
struct datum expr_evaluate(const struct expr *expr,
                           struct datum (*read)(const struct expr *leaf, const void *context),
                           const void *context);

void plan_free(struct plan *plan); /* accepts NULL */
