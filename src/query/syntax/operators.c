#include "query/syntax/operators.h"

const struct notation *notation_of(enum datum_op op)
{
	static const struct notation notations[DATUM_OP_COUNT] = {
		[DATUM_ADD] = { "+", BINDING_SUM },
		[DATUM_SUBTRACT] = { "-", BINDING_SUM },
		[DATUM_MULTIPLY] = { "*", BINDING_PRODUCT },
		[DATUM_DIVIDE] = { "/", BINDING_PRODUCT },
		[DATUM_REMAINDER] = { "%", BINDING_PRODUCT },
		[DATUM_EQUAL] = { "=", BINDING_COMPARISON },
		[DATUM_UNEQUAL] = { "!=", BINDING_COMPARISON },
		[DATUM_LESS] = { "<", BINDING_COMPARISON },
		[DATUM_LESS_OR_EQUAL] = { "<=", BINDING_COMPARISON },
		[DATUM_GREATER] = { ">", BINDING_COMPARISON },
		[DATUM_GREATER_OR_EQUAL] = { ">=", BINDING_COMPARISON },
		[DATUM_AND] = { "And", BINDING_AND },
		[DATUM_OR] = { "Or", BINDING_OR },
		[DATUM_LIKE] = { "Like", BINDING_COMPARISON },
		[DATUM_MATCHES] = { "Matches", BINDING_COMPARISON },
		[DATUM_CONTAINS] = { "Contains", BINDING_COMPARISON },
		[DATUM_STARTS_WITH] = { "StartsWith", BINDING_COMPARISON },
		[DATUM_ENDS_WITH] = { "EndsWith", BINDING_COMPARISON },
		[DATUM_NEGATE] = { "-", BINDING_SIGN },
		[DATUM_NOT] = { "Not ", BINDING_NOT },
		[DATUM_IS_NULL] = { "IsNull", BINDING_CALL },
		[DATUM_ABS] = { "Abs", BINDING_CALL },
		[DATUM_FLOOR] = { "Floor", BINDING_CALL },
	};
	return &notations[op];
}
