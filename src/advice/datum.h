/* A value in a query. Advice and the evaluator over traces share this one definition of what can be
 * done with values, so that they cannot disagree. docs/query.md has the rules. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum datum_type {
	DATUM_NULL,
	DATUM_BOOL,
	DATUM_INT,
	DATUM_REAL,
	DATUM_TEXT,
};

/* A zeroed one is null. It borrows its text, which need not end with NUL. */
struct datum {
	uint32_t type;   /* enum datum_type */
	uint32_t length; /* of text */
	union {
		int64_t integer; /* also a bool, as 0 or 1 */
		double real;
		const char *text;
	};
};

enum datum_op {
	DATUM_ADD,
	DATUM_SUBTRACT,
	DATUM_MULTIPLY,
	DATUM_DIVIDE,
	DATUM_REMAINDER,
	DATUM_EQUAL,
	DATUM_UNEQUAL,
	DATUM_LESS,
	DATUM_LESS_OR_EQUAL,
	DATUM_GREATER,
	DATUM_GREATER_OR_EQUAL,
	DATUM_AND,
	DATUM_OR,
	DATUM_LIKE,    /* SQL's % and _ */
	DATUM_MATCHES, /* a glob: * and ? */
	DATUM_CONTAINS,
	DATUM_STARTS_WITH,
	DATUM_ENDS_WITH,
	/* These take one operand. */
	DATUM_NEGATE,
	DATUM_NOT,
	DATUM_IS_NULL,
	DATUM_ABS,
	DATUM_FLOOR,
	DATUM_OP_COUNT,
};

static inline struct datum datum_null(void)
{
	return (struct datum){ DATUM_NULL, .integer = 0 };
}

static inline struct datum datum_int(int64_t integer)
{
	return (struct datum){ DATUM_INT, .integer = integer };
}

static inline struct datum datum_bool(bool value)
{
	return (struct datum){ DATUM_BOOL, .integer = value };
}

static inline struct datum datum_text(const char *text, size_t length)
{
	return (struct datum){ DATUM_TEXT, (uint32_t)length, .text = text };
}

/* Null unless it is finite, and an integer if it is one: so equal numbers have equal bits. */
struct datum datum_real(double real);
struct datum datum_microseconds(int64_t ns);

/* It is defined for all operands, and null where it has no meaning. */
struct datum datum_apply(enum datum_op op, struct datum left, struct datum right);
/* True, or a number that is not 0. */
bool datum_is_true(struct datum datum);
/* The number that it is or spells, with 0 and 1 for a bool; or null. */
struct datum datum_number(struct datum datum);

/* A total order, for sorting, MIN and MAX: null, booleans, numbers, text. Values that it finds
 * equal are one group, and have one hash. */
int datum_order(struct datum left, struct datum right);
uint64_t datum_hash(struct datum datum, uint64_t seed);

/* Quantiles are counted in buckets, which ascend with the numbers in them. A bucket's value is
 * within 0.4% of each of those, and a small integer has a bucket to itself. */
int32_t datum_bucket(struct datum number);
struct datum datum_of_bucket(int32_t bucket);
