/* What is wrong with a query, and where in its text. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/slice.h"

/* Offsets of bytes in the text. */
struct extent {
	size_t start, end;
};

struct query_error {
	struct error cause;
	struct extent place;
};

/* Returns -EINVAL. */
__attribute__((format(printf, 3, 4))) int query_fail(struct query_error *err, struct extent place,
                                                     const char *format, ...);

/* Writes "ORIGIN:LINE:COLUMN: cause", then that line with carets under the place. */
void query_error_write(FILE *out, const struct query_error *err, const char *origin,
                       const char *text);
