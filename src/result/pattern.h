/* What the requests of one side have, and those of the other have less often or never. It owes
 * nothing to the traces. After a split, the fast requests are "before" and the slow ones "after".
 */
#pragma once

#include "base/vec.h"
#include "result/group.h"
#include "trace/id.h"
#include "trace/wait.h"

#define PATTERN_ITEMS_MAX 3
#define PATTERN_COMPANIONS_MAX 4
#define SEQUENCE_LENGTH_MAX 3

enum item_kind {
	ITEM_CALL,      /* the operation ran, under these callers */
	ITEM_FAILURE,   /* it failed */
	ITEM_ATTRIBUTE, /* it, or its process, had a value */
	ITEM_WAIT,      /* its thread was in a state */
	ITEM_SEQUENCE,  /* it made some calls, one after the other */
};

enum item_relation {
	RELATION_EQUAL,
	RELATION_BELOW,
	RELATION_AT_LEAST,
};

/* One fact about a request. */
struct pattern_item {
	enum item_kind kind;
	struct frame operation;      /* for an attribute of a process, the name is NULL */
	const struct frame *callers; /* of a call, outermost first */
	size_t caller_count;
	struct frame calls[SEQUENCE_LENGTH_MAX]; /* of a sequence */
	size_t call_count;
	enum wait_kind wait;
	const struct symbol *key; /* of an attribute */
	enum item_relation relation;
	const char *value;
};

enum pattern_class {
	PATTERN_ONLY_AFTER,
	PATTERN_ONLY_BEFORE,
	PATTERN_DIFFERENT_RATES,
	PATTERN_CLASS_COUNT,
};

/* Of the `total` requests that could have shown a pattern, `count` did. */
struct support {
	size_t count, total;
};

/* Items that hold together. */
struct frequent_pattern {
	enum pattern_class category;
	const struct symbol *group;
	struct pattern_item items[PATTERN_ITEMS_MAX];
	size_t item_count;
	struct pattern_item companions[PATTERN_COMPANIONS_MAX]; /* of nearly the same requests */
	size_t companion_count;
	struct support before, after;
	double p_value, q_value; /* the latter allows for all the patterns that were tried */
	double extra_ns;         /* how much longer a request takes with it than without */
	double explained_ns;     /* that, times the change in its rate: its part of the gap */
	size_t folded;           /* the patterns that follow from it, and are not listed */
	size_t other_groups;     /* that have it too, with less at stake */
	struct id_text example;
};

/* What the search left out. */
enum pattern_cut {
	CUT_REQUESTS = 1 << 0,     /* a side was sampled */
	CUT_ITEMS = 1 << 1,        /* there were too many distinct items */
	CUT_CONJUNCTIONS = 1 << 2, /* not all were tried */
	CUT_LIST = 1 << 3,         /* more were found than are listed */
};

/* A zeroed one is empty and ready. */
struct mined_patterns {
	VEC(struct frequent_pattern) found; /* those that explain the most time first */
	size_t group_count, request_count, item_count, tried; /* what the search went through */
	unsigned cuts;                                        /* enum pattern_cut */
	struct arena arena;
};

void mined_patterns_free(struct mined_patterns *patterns);
