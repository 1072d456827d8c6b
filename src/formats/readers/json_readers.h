/* The formats that are JSON. Each record is told by its own keys, so one file may mix them. */
#pragma once

#include "formats/chunk.h"
#include "formats/json/fields.h"

struct json_reader {
	bool (*recognise)(struct json object);
	void (*decode)(struct decoder *decoder, struct json object);
};

extern const struct json_reader jaeger_trace_reader, jaeger_span_reader, zipkin_span_reader,
	osprofiler_report_reader, osprofiler_notification_reader;

/* OTLP is told by its envelope instead, which says what `part` is. */
void otlp_json_decode(struct decoder *decoder, enum record_role role, struct json part);

/* {"key", "type", "value"}, which span tables exported from Jaeger and Grafana hold too. */
struct attribute jaeger_read_tag(struct decoder *decoder, struct json tag);

/* Whether the value is a trace or a span, in any of their formats. */
bool json_is_trace_record(struct json value);
