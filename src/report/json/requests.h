/* Single requests: as a line of a search, and in full. docs/openapi.yaml describes both. */
#pragma once

#include "base/json_writer.h"
#include "result/group.h"
#include "trace/trace.h"

struct listed_request {
	struct id_text trace;
	const struct symbol *group;
	struct frame root;
	int64_t start_ns, duration_ns;
	uint32_t span_count;
	bool has_failed, is_cut;
};

void json_write_listed_request(struct json_writer *json, const struct listed_request *request);

/* Its spans in columns, with the critical path and slack. It interns no name. */
void json_write_request_view(struct json_writer *json, const struct trace *request);
