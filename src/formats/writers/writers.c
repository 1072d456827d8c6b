#include "formats/writers/writers.h"

#include "base/memory.h"

static const struct trace_writer writers[] = {
	{ "otlp-json", "OpenTelemetry spans, as JSON lines", false, write_otlp_json },
	{ "otlp-proto", "OpenTelemetry spans, as protobuf", true, write_otlp_proto },
	{ "jaeger", "spans for Jaeger's UI", false, write_jaeger },
	{ "perfetto", "a timeline for Perfetto or chrome://tracing", false, write_perfetto },
	{ "folded", "critical-path time, for flame graphs", false, write_folded },
	{ "pprof", "critical-path time, for pprof", true, write_pprof },
	{ "dot", "each request's DAG, for Graphviz", false, write_dot },
};

const struct trace_writer *trace_writer_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(writers); i++) {
		if (strcmp(writers[i].name, name) == 0)
			return &writers[i];
	}
	return NULL;
}

const struct trace_writer *trace_writer_at(size_t index)
{
	return index < ARRAY_LEN(writers) ? &writers[index] : NULL;
}

int trace_writer_parse(const char *name, const struct trace_writer **out, struct error *err)
{
	*out = trace_writer_find(name);
	if (*out)
		return 0;
	struct buffer names = { 0 };
	for (size_t i = 0; trace_writer_at(i); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", trace_writer_at(i)->name);
	error_set(err, -EINVAL, "expected one of %s", names.data);
	buffer_free(&names);
	return -EINVAL;
}
