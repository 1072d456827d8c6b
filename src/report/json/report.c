#include "report/json/parts.h"
#include "report/render.h"
#include "trace/privacy.h"

#define SCHEMA 1

static void write_group_members(struct json_writer *json, const struct group *group)
{
	json_write_symbol(json, "name", group->name);
	json_write_latency(json, &group->latency);
	json_write_int(json, "errors", (int64_t)group->errors);
	json_write_array(json, "time");
	for (size_t i = 0; i < group->sink_count; i++) {
		json_write_object(json, NULL);
		json_write_time_sink(json, &group->sinks[i]);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_group(struct json_writer *json, const struct report *report, size_t index)
{
	json_write_object(json, NULL);
	write_group_members(json, &report->groups.items[index]);
	json_write_array(json, "subgroups");
	vec_for_each(group, &report->groups) {
		if (group->parent != index)
			continue;
		json_write_object(json, NULL);
		write_group_members(json, group);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

void json_write_clock_offsets(struct json_writer *json, const struct skew *skew)
{
	json_write_array(json, "clock_offsets");
	vec_for_each(offset, &skew->offsets) {
		json_write_object(json, NULL);
		json_write_symbol(json, "caller", offset->caller);
		json_write_symbol(json, "callee", offset->callee);
		json_write_micros(json, "offset_us", offset->offset_ns);
		json_write_int(json, "calls", (int64_t)offset->call_count);
		if (offset->error_ns) {
			json_write_micros(json, "error_us", offset->error_ns);
			json_write_double(json, "drift_ppm", offset->drift_ppm);
		}
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_int(json, "shifted_spans", (int64_t)skew->shifted_spans);
}

static void write_events(struct json_writer *json, const struct event_counts *events)
{
	json_write_object(json, "events");
	json_write_int(json, "ctf_traces", (int64_t)events->ctf_traces);
	json_write_int(json, "total", (int64_t)events->total);
	json_write_int(json, "discarded", (int64_t)events->discarded);
	json_write_int(json, "discarded_packets", (int64_t)events->discarded_packets);
	if (events->has_times) {
		json_write_int(json, "first_ns", events->first_ns);
		json_write_int(json, "last_ns", events->last_ns);
	}
	json_write_object(json, "by_name");
	vec_for_each(count, &events->by_name)
		json_write_int(json, count->name->text, (int64_t)count->count);
	json_write_object_end(json);
	json_write_object_end(json);
}

static void write_window(struct json_writer *json, const struct report_window *window)
{
	json_write_object(json, "window");
	json_write_instant(json, "since", window->since_ns);
	json_write_instant(json, "reported", window->reported_ns);
	json_write_int(json, "diagnosed_traces", (int64_t)window->diagnosed_count);
	json_write_object_end(json);
}

static void write_hidden(struct json_writer *json)
{
	json_write_object(json, "hidden");
	json_write_bool(json, "all_values", privacy_hides_all());
	json_write_array(json, "names");
	for (size_t i = 0; privacy_glob_at(i); i++)
		json_write_symbol(json, NULL, privacy_glob_at(i));
	json_write_array_end(json);
	json_write_object_end(json);
}

void report_write_json(FILE *out, const struct report *report)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_int(&json, "schema", SCHEMA);
	json_write_string(&json, "verdict", verdict_name(report->verdict));
	json_write_int(&json, "traces", (int64_t)report->trace_count);
	json_write_int(&json, "spans", (int64_t)report->span_count);
	if (report->window.reported_ns)
		write_window(&json, &report->window);
	if (report->events.ctf_traces)
		write_events(&json, &report->events);
	if (privacy_is_on())
		write_hidden(&json);
	json_write_warnings(&json, &report->warnings);

	json_write_array(&json, "groups");
	for (size_t i = 0; i < report->groups.count; i++) {
		if (report->groups.items[i].parent == GROUP_NONE)
			write_group(&json, report, i);
	}
	json_write_array_end(&json);

	json_write_array(&json, "findings");
	vec_for_each(finding, &report->findings)
		json_write_finding(&json, finding);
	json_write_array_end(&json);

	if (report->ranks_flows)
		json_write_flows(&json, report);
	if (report->comparison)
		json_write_comparison(&json, report->comparison);
	if (report->queries.count) {
		json_write_array(&json, "queries");
		vec_for_each(result, &report->queries)
			json_write_query(&json, result);
		json_write_array_end(&json);
	}
	json_write_clock_offsets(&json, &report->skew);
	if (report->instrumentation)
		json_write_loop(&json, report->instrumentation);
	json_write_object_end(&json);
	json_write_line_end(&json);
}
