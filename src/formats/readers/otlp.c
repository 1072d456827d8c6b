#include "formats/readers/otlp.h"

void otlp_span_begin(struct decoder *decoder)
{
	span_begin(decoder);
	decoder->span.resource = decoder->resource;
	decoder->extras.scope_name = decoder->scope_name;
	decoder->extras.scope_version = decoder->scope_version;
}

void otlp_span_finish(struct decoder *decoder, int64_t start_ns, int64_t end_ns)
{
	span_set_times(decoder, start_ns == TIME_ABSENT ? 0 : start_ns,
	               end_ns ? end_ns : TIME_ABSENT);
	span_finish(decoder);
}

void otlp_set_scope(struct decoder *decoder, struct slice name, struct slice version)
{
	decoder->scope_name = name.length ? decoder_name(decoder, name) : NULL;
	decoder->scope_version = version.length ? decoder_name(decoder, version) : NULL;
}

struct trace_id otlp_id_from_bytes(struct slice bytes)
{
	uint64_t halves[2] = { 0 };
	if (bytes.length && bytes.length <= sizeof(halves))
		memcpy((char *)halves + sizeof(halves) - bytes.length, bytes.data, bytes.length);
	return (struct trace_id){ be64toh(halves[0]), be64toh(halves[1]) };
}
