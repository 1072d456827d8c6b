/* JSON as an input format: finds the first document, and hands each record to its reader. */
#include "formats/format.h"

#include "base/text.h"
#include "formats/json/envelope.h"
#include "formats/json/parser.h"
#include "formats/json/prune.h"
#include "formats/json/split.h"
#include "formats/json/start.h"
#include "formats/readers/json_readers.h"
#include "trace/privacy.h"

#define KEYS_SHOWN 4
#define QUOTE_MAX_BYTES 200

static const struct json_reader *const readers[] = {
	&jaeger_trace_reader,
	&zipkin_span_reader,
	&jaeger_span_reader,
	&osprofiler_report_reader,
	&osprofiler_notification_reader,
};

static const struct {
	const char *key, *kind;
} other_kinds[] = {
	{ "resourceMetrics", "OTLP metrics" },
	{ "resource_metrics", "OTLP metrics" },
	{ "resourceLogs", "OTLP logs" },
	{ "resource_logs", "OTLP logs" },
	{ "resourceProfiles", "OTLP profiles" },
	{ "binaryAnnotations", "Zipkin v1; export it through /api/v2" },
	{ "traceEvents", "Chrome trace events" },
	{ "ph", "Chrome trace events" },
	{ "metric", "Prometheus metrics" },
	{ "traces", "a list of search results; fetch each trace by its id" },
};

static void describe_object(struct json object, struct buffer *out)
{
	for (size_t i = 0; i < ARRAY_LEN(other_kinds); i++) {
		if (json_has(object, other_kinds[i].key)) {
			buffer_printf(out, "%s", other_kinds[i].kind);
			return;
		}
	}

	struct json jaeger_error = json_first(json_get(object, "errors"), JSON_ARRAY);
	struct slice message = json_text(json_get(jaeger_error, "msg"));
	if (!message.length)
		message = json_text(json_get(json_get(object, "error"), "message"));
	if (message.length) {
		buffer_printf(out, "a server's error: %.*s",
		              SLICE_ARGS(utf8_truncate(privacy_quote(message), QUOTE_MAX_BYTES)));
		return;
	}

	buffer_printf(out, "JSON of another kind");
	size_t shown = 0;
	json_for_each_member(member, object) {
		buffer_printf(out, "%s\"%.*s\"", shown ? ", " : ", with keys such as ",
		              SLICE_ARGS(utf8_truncate(member.key, QUOTE_MAX_BYTES)));
		if (++shown == KEYS_SHOWN)
			break;
	}
}

static void note_foreign(struct decoder *decoder, struct json value)
{
	struct buffer kind = { 0 };
	if (!decoder->out->foreign)
		describe_object(value, &kind);
	decoder_note_foreign(decoder, kind.data);
	buffer_free(&kind);
}

static const struct json_reader *reader_for(struct json value)
{
	for (size_t i = 0; i < ARRAY_LEN(readers); i++) {
		if (readers[i]->recognise(value))
			return readers[i];
	}
	return NULL;
}

bool json_is_trace_record(struct json value)
{
	return reader_for(value) || json_has(value, "binaryAnnotations");
}

static void decode_document(struct decoder *decoder, struct json value);

/* The splitter has taken most envelopes apart already; this is for the rest. */
static bool decode_envelope(struct decoder *decoder, struct json object)
{
	bool is_envelope = false;
	json_for_each_member(member, object) {
		enum json_level level = envelope_inner_level(LEVEL_DOCUMENT, member.key);
		enum json_type type = json_type(member.value);
		if (level == LEVEL_DOCUMENT && (type == JSON_ARRAY || type == JSON_OBJECT)) {
			is_envelope = true;
			decode_document(decoder, member.value);
		} else if (level == LEVEL_RESOURCE_SPANS && type == JSON_ARRAY) {
			is_envelope = true;
			json_for_each(part, member.value)
				otlp_json_decode(decoder, RECORD_RESOURCE_SPANS, part);
		}
	}
	return is_envelope;
}

static void decode_document(struct decoder *decoder, struct json value)
{
	if (json_type(value) == JSON_ARRAY) {
		decoder->out->understood += !json_first(value, JSON_ARRAY).word;
		json_for_each(element, value)
			decode_document(decoder, element);
		return;
	}
	const struct json_reader *reader = reader_for(value);
	if (reader)
		reader->decode(decoder, value);
	else if (!decode_envelope(decoder, value))
		note_foreign(decoder, value);
}

/* Returns what is wrong with the record, or NULL. */
static const char *parse(struct decoder *decoder, enum record_role role, struct slice text,
                         struct json *root)
{
	struct buffer *pruned = &decoder->pruned;
	buffer_clear(pruned);
	if (role == RECORD_WHOLE && !decoder->keep_extras && json_prune_logs(pruned, text)) {
		buffer_reserve(pruned, JSON_PADDING);
		text = buffer_slice(pruned);
	}
	return text.length ? json_parse_record(decoder, text, root) : NULL;
}

static void json_decode(const void *state __attribute__((unused)), struct decoder *decoder,
                        enum record_role role, struct slice bytes)
{
	struct json value = { 0 };
	const char *flaw = parse(decoder, role, bytes, &value);
	if (flaw)
		decoder_warn(decoder, "skipped a record that is not valid JSON: %s", flaw);

	if (role == RECORD_RESOURCE || role == RECORD_SCOPE)
		otlp_json_decode(decoder, role, flaw ? (struct json){ 0 } : value);
	else if (!flaw && role == RECORD_WHOLE)
		decode_document(decoder, value);
	else if (!flaw)
		otlp_json_decode(decoder, role, value);
}

static void *json_open(struct stream *stream, const struct read_options *options,
                       struct error *why __attribute__((unused)))
{
	struct slice head = format_head(stream);
	const char *document = json_find_document(head);
	if (!document)
		return NULL;
	json_skip_title(stream, head, document);
	return json_splitter_new(stream, options->keep_extras);
}

static bool json_fill(void *state, struct stream *stream __attribute__((unused)),
                      struct chunk *chunk)
{
	return json_split(state, chunk);
}

static void json_close(void *state)
{
	json_splitter_free(state);
}

const struct format json_format = { json_open, json_fill, json_decode, json_close };
