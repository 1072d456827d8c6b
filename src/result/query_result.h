/* The rows that a query gave. A zeroed result is empty; it owns all that it points to. */
#pragma once

#include "base/warnings.h"
#include "trace/attribute.h"

#define OVERFLOW_MARK "(overflow)"

struct query_result {
	const char *text; /* of the query */
	const char **columns;
	size_t column_count, row_count;
	/* Row after row. A cell has no key, and is VALUE_EMPTY for null. */
	struct attribute *cells;
	/* How often something was left out. Unless it is 0, the last row has OVERFLOW_MARK for its
	 * keys, and the warnings say why. */
	uint64_t overflow;
	struct warnings warnings;
	struct arena arena;
};

static inline const struct attribute *query_result_row(const struct query_result *result,
                                                       size_t row)
{
	return result->cells + row * result->column_count;
}

void query_result_free(struct query_result *result);
