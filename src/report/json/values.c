#include <math.h>

#include "base/units.h"
#include "report/json/parts.h"

void json_write_time(struct json_writer *json, const char *key, double ns)
{
	if (fabs(ns) < (double)INT64_MAX)
		json_write_micros(json, key, llround(ns));
	else
		json_write_double(json, key, ns / NS_PER_US);
}

void json_write_instant(struct json_writer *json, const char *key, int64_t ns)
{
	json_write_string(json, key, ns ? timestamp_text(ns).text : NULL);
}

void json_write_symbol(struct json_writer *json, const char *key, const struct symbol *symbol)
{
	if (symbol)
		json_write_slice(json, key, symbol_slice(symbol));
	else
		json_write_null(json, key);
}

void json_write_index(struct json_writer *json, const char *key, uint32_t index)
{
	if (index == UINT32_MAX)
		json_write_null(json, key);
	else
		json_write_int(json, key, index);
}

void json_write_warnings(struct json_writer *json, const struct warnings *warnings)
{
	json_write_array(json, "warnings");
	vec_for_each(text, &warnings->texts)
		json_write_string(json, NULL, *text);
	if (warnings->omitted) {
		char text[64];
		snprintf(text, sizeof(text), "and %zu more warnings", warnings->omitted);
		json_write_string(json, NULL, text);
	}
	json_write_array_end(json);
}

void json_write_frame(struct json_writer *json, struct frame frame)
{
	json_write_symbol(json, "service", frame.service);
	json_write_symbol(json, "operation", frame.name);
}

void json_write_frame_object(struct json_writer *json, const char *key, struct frame frame)
{
	json_write_object(json, key);
	json_write_frame(json, frame);
	json_write_object_end(json);
}

void json_write_link(struct json_writer *json, struct place place)
{
	if (!place.callee.name) {
		json_write_null(json, "link");
		return;
	}
	json_write_object(json, "link");
	json_write_frame_object(json, "from", place.operation);
	json_write_frame_object(json, "to", place.callee);
	json_write_object_end(json);
}

void json_write_place(struct json_writer *json, struct place place)
{
	json_write_frame(json, place.operation);
	json_write_link(json, place);
}

void json_write_time_sink(struct json_writer *json, const struct time_sink *sink)
{
	json_write_place(json, sink->place);
	json_write_time(json, "mean_us", sink->mean_ns);
	json_write_double(json, "calls", sink->calls);
	json_write_double(json, "variance_share", sink->variance_share);
}

void json_write_latency(struct json_writer *json, const struct latency_summary *latency)
{
	json_write_int(json, "count", (int64_t)latency->count);
	json_write_double(json, "estimated_count", latency->weight);
	json_write_double(json, "cov", latency->cov);
	json_write_time(json, "mean_us", latency->mean_ns);
	json_write_time(json, "min_us", latency->min_ns);
	json_write_time(json, "p50_us", latency->p50_ns);
	json_write_time(json, "p99_us", latency->p99_ns);
	json_write_time(json, "max_us", latency->max_ns);
}
