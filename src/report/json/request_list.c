#include "report/json/parts.h"
#include "report/json/requests.h"

void json_write_listed_request(struct json_writer *json, const struct listed_request *request)
{
	json_write_object(json, NULL);
	json_write_string(json, "trace_id", request->trace.text);
	json_write_symbol(json, "group", request->group);
	json_write_frame(json, request->root);
	json_write_micros(json, "start_us", request->start_ns);
	json_write_micros(json, "duration_us", request->duration_ns);
	json_write_bool(json, "failed", request->has_failed);
	json_write_int(json, "spans", request->span_count);
	json_write_bool(json, "cut", request->is_cut);
	json_write_object_end(json);
}
