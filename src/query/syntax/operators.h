/* How operations are written: one table, for reading queries and for writing them back. */
#pragma once

#include "advice/datum.h"

/* From the loosest to the tightest. */
enum binding {
	BINDING_OR,
	BINDING_AND,
	BINDING_NOT,
	BINDING_COMPARISON,
	BINDING_SUM,
	BINDING_PRODUCT,
	BINDING_SIGN,
	BINDING_CALL,
};

struct notation {
	const char *spelling;
	enum binding binding;
};

const struct notation *notation_of(enum datum_op op);

static inline bool op_is_binary(enum datum_op op)
{
	return op < DATUM_NEGATE;
}
