/* The requests of a source that start within a period. It borrows the source, and must stay in
 * place while its own `source` is used. */
#pragma once

#include "trace/execution.h"

struct period {
	struct execution_source source;
	const struct execution_source *whole;
	VEC(size_t) requests;
};

/* A bound of 0 is none. */
void period_make(struct period *period, const struct execution_source *whole, int64_t since_ns,
                 int64_t until_ns);
void period_free(struct period *period);
