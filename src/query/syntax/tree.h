/* A query as it was written. All of it lives in one arena, and borrows from the text. */
#pragma once

#include "query/error.h"
#include "query/plan.h"

#define SCRIPT_QUERIES_MAX 32
#define QUERY_CLAUSES_MAX 32 /* of each kind */

struct name {
	struct slice text; /* its parts joined by dots, without quotes */
	struct extent place;
	bool is_quoted; /* in part, at least */
};

enum term_kind {
	TERM_CONSTANT,
	TERM_NAME,
	TERM_OPERATION,
	TERM_AGGREGATE,
};

struct term {
	enum term_kind kind;
	struct extent place;
	struct datum constant;
	struct name name; /* `alias.field`, or just either */
	enum datum_op op;
	enum aggregate_kind aggregate;
	double quantile;
	const struct term *left, *right; /* the operands, where there are any */
	unsigned size;
};

/* What follows From or Join. */
struct source {
	struct name alias;
	struct name points[QUERY_CLAUSES_MAX];
	size_t point_count;
	enum choice choice;
	uint32_t choice_count;
	struct extent choice_place;
};

struct arrow {
	struct name before, after;
};

/* An item of a clause. */
struct item {
	const struct term *term;
	struct name name; /* from Let or As; else its text is NULL */
	bool descends;
};

struct items {
	struct item items[QUERY_CLAUSES_MAX];
	size_t count;
};

struct query {
	struct name name;    /* its text is NULL if it has none */
	struct extent place; /* of its From */
	struct source sources[PLAN_STAGES_MAX];
	struct arrow arrows[QUERY_CLAUSES_MAX];
	size_t source_count, arrow_count;
	struct items lets, conditions, keys, havings, columns, orderings;
	uint64_t limit;
};

/* The last query is the one to run. Each may use those before it. */
struct script {
	const struct query *queries[SCRIPT_QUERIES_MAX];
	size_t count;
};

int script_parse(struct slice text, struct arena *arena, struct script *script,
                 struct query_error *err);
