#include "base/units.h"
#include "report/json/parts.h"

static const char *kind_of(const struct point_name *point)
{
	if (point->is_kernel)
		return "kernel";
	return point->is_variable ? "variable" : "span";
}

static void write_name(struct json_writer *json, const struct point_name *point)
{
	json_write_string(json, "kind", kind_of(point));
	json_write_symbol(json, "service", point->service);
	json_write_symbol(json, "name", point->name);
}

static void write_points(struct json_writer *json, const char *key, const point_name_list *points)
{
	json_write_array(json, key);
	vec_for_each(point, points) {
		json_write_object(json, NULL);
		write_name(json, point);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_span(struct json_writer *json, const struct span *span, int64_t origin_ns)
{
	json_write_object(json, NULL);
	json_write_frame(json, (struct frame){ span->resource->service, span->name });
	json_write_index(json, "parent", span->parent);
	json_write_micros(json, "offset_us", span->start_ns - origin_ns);
	json_write_micros(json, "duration_us", span_duration_ns(span));

	struct buffer value = { 0 };
	json_write_object(json, "variables");
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		buffer_clear(&value);
		attribute_format(&span->attributes.items[i], &value);
		json_write_slice(json, span->attributes.items[i].key->text, buffer_slice(&value));
	}
	json_write_object_end(json);
	buffer_free(&value);
	json_write_object_end(json);
}

static void write_slow_request(struct json_writer *json, const struct trace *trace)
{
	if (!trace) {
		json_write_null(json, "slow_request");
		return;
	}
	json_write_object(json, "slow_request");
	json_write_string(json, "trace_id", trace_text(trace).text);
	json_write_array(json, "spans");
	for (uint32_t i = 0; i < trace->span_count; i++)
		write_span(json, &trace->spans[i], trace->spans[0].start_ns);
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_step(struct json_writer *json, const struct step *step)
{
	json_write_object(json, NULL);
	json_write_int(json, "cycle", step->cycle);
	json_write_string(json, "time", timestamp_text(step->time_ns).text);
	json_write_string(json, "action", step_action_name(step->action));
	json_write_symbol(json, "group", step->group);
	json_write_string(json, "evidence", step->evidence);
	json_write_string(json, "outcome", step->outcome);
	write_points(json, "enabled", &step->enabled);
	write_points(json, "disabled", &step->disabled);
	json_write_double(json, "sample_rate", 1.0 / (1U << step->sample_shift));
	write_slow_request(json, step->slow_request);
	json_write_object_end(json);
}

static void write_context(struct json_writer *json, const struct context_point *context)
{
	json_write_object(json, NULL);
	write_name(json, &context->point);
	json_write_index(json, "parent", context->parent);
	json_write_string(json, "state", point_setting_name(context->setting));
	if (context->setting == SETTING_ON)
		json_write_double(json, "sample_rate", 1.0 / (1U << context->sample_shift));
	json_write_object_end(json);
}

static void write_search_space(struct json_writer *json, const struct search_space *space)
{
	json_write_array(json, "search_space");
	vec_for_each(tree, &space->trees) {
		json_write_object(json, NULL);
		json_write_symbol(json, "group", tree->group);
		json_write_bool(json, "searching", tree->is_searching);
		json_write_bool(json, "surveyed", tree->is_surveyed);
		json_write_array(json, "contexts");
		vec_for_each(context, &tree->contexts)
			write_context(json, context);
		json_write_array_end(json);
		json_write_int(json, "contexts_omitted", (int64_t)tree->omitted);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_int(json, "search_space_omitted", (int64_t)space->omitted);
}

static void write_budget(struct json_writer *json, const struct instrumentation *loop)
{
	json_write_double(json, "bytes_per_s", loop->bytes_per_s);
	json_write_object(json, "budget");
	json_write_double(json, "overhead", loop->cpu_share_allowed);
	json_write_double(json, "bytes_per_s", loop->bytes_per_s_allowed);
	json_write_object_end(json);
}

static void write_replay(struct json_writer *json, const struct instrumentation *loop)
{
	json_write_int(json, "passes", loop->passes);
	json_write_array(json, "unused");
	vec_for_each(unused, &loop->unused) {
		json_write_object(json, NULL);
		json_write_frame(json, unused->operation);
		json_write_int(json, "spans", (int64_t)unused->span_count);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

void json_write_loop(struct json_writer *json, const struct instrumentation *loop)
{
	json_write_object(json, "instrumentation");
	json_write_int(json, "cycles", loop->cycles);
	json_write_int(json, "enabled", (int64_t)loop->enabled);
	json_write_int(json, "peak_enabled", (int64_t)loop->peak_enabled);
	json_write_int(json, "available", (int64_t)loop->available);
	json_write_int(json, "dropped", (int64_t)loop->dropped);
	json_write_int(json, "kernel_events", (int64_t)loop->kernel_events);
	json_write_int(json, "kernel_events_lost", (int64_t)loop->kernel_events_lost);
	if (loop->watched_share)
		json_write_double(json, "watched_share", loop->watched_share);
	json_write_double(json, "overhead", loop->overhead);
	write_budget(json, loop);
	json_write_time(json, "longest_pause_us", (double)loop->longest_pause_ns);
	json_write_int(json, "surveyed_requests", (int64_t)loop->surveyed_requests);
	write_points(json, "points", &loop->points);
	json_write_array(json, "lineage");
	vec_for_each(step, &loop->lineage.steps)
		write_step(json, step);
	json_write_array_end(json);
	json_write_int(json, "lineage_omitted", (int64_t)loop->lineage.forgotten);
	write_search_space(json, &loop->search_space);
	if (loop->passes)
		write_replay(json, loop);
	json_write_object_end(json);
}
