/* From a trace to its request row. A row's group is its request type, with failed requests apart.
 * Types come from URLs, and symbols last for ever, so each service may have only so many. */
#pragma once

#include "store/requests.h"
#include "trace/naming.h"

#define TYPES_PER_SERVICE_MAX 500

/* A zeroed one is ready. */
struct row_maker {
	struct naming naming;
	struct buffer name;
	VEC(const struct symbol *) groups;
	struct map group_by_hash, count_by_service;
	uint64_t overflow_count; /* of the rows that went to an overflow group */
};

struct request_row row_make(struct row_maker *maker, const struct trace *trace);
void row_maker_free(struct row_maker *maker);
