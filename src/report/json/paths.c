#include "report/json/parts.h"
#include "report/render.h"
#include "trace/critical_path.h"

static void write_span_name(struct json_writer *json, const struct span *span)
{
	json_write_frame(json, (struct frame){ span->resource->service, span->name });
	json_write_string(json, "span_id", span_id_text(span->id).text);
}

static void write_segments(struct json_writer *json, const struct trace *trace,
                           const struct critical_path *path)
{
	json_write_array(json, "segments");
	vec_for_each(segment, &path->segments) {
		if (!segment->duration_ns)
			continue;
		const struct span *span = &trace->spans[segment->span];
		json_write_object(json, NULL);
		write_span_name(json, span);
		json_write_micros(json, "start_us", segment->start_ns);
		json_write_micros(json, "duration_us", segment->duration_ns);
		if (span->shift_ns)
			json_write_micros(json, "shift_us", span->shift_ns);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_orphans(struct json_writer *json, const struct trace *trace)
{
	bool incomplete = false;
	json_write_array(json, "orphans");
	trace_for_each_root(root, trace) {
		const struct span *span = &trace->spans[root];
		incomplete |= root || (span->flags & SPAN_ORPHAN);
		if (!root)
			continue;
		json_write_object(json, NULL);
		write_span_name(json, span);
		json_write_micros(json, "start_us", span->start_ns);
		json_write_micros(json, "duration_us", span_duration_ns(span));
		json_write_int(json, "spans", span->descendants + 1);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_bool(json, "incomplete", incomplete);
}

void paths_write_json(FILE *out, const struct trace *traces, size_t count,
                      const struct warnings *warnings)
{
	struct json_writer json = { .out = out };
	struct critical_path path = { 0 };
	json_write_object(&json, NULL);
	json_write_array(&json, "paths");
	for (size_t i = 0; i < count && !ferror(out); i++) {
		critical_path_find(&path, &traces[i], 0);
		json_write_object(&json, NULL);
		json_write_string(&json, "trace_id", trace_text(&traces[i]).text);
		json_write_micros(&json, "duration_us", span_duration_ns(traces[i].spans));
		write_segments(&json, &traces[i], &path);
		write_orphans(&json, &traces[i]);
		json_write_object_end(&json);
	}
	json_write_array_end(&json);
	json_write_warnings(&json, warnings);
	json_write_object_end(&json);
	json_write_line_end(&json);
	critical_path_free(&path);
}
