/* Files and the bodies that receivers get: into traces, out through a writer, and in again. */
#include "formats/json/parser.h"
#include "formats/message.h"
#include "formats/read.h"
#include "formats/write.h"
#include "fuzz/checks.h"
#include "trace/privacy.h"
#include "trace/skew.h"

#define LOG_PATTERN "^(?<time>[^|]*)\\|(?<host>\\S*) (?<task>\\S*) (?<request>\\S*) (?<event>.*)"
#define PARTS_MAX 200

static size_t count_recorded_spans(const struct trace_set *set)
{
	size_t count = 0;
	vec_for_each(trace, &set->traces) {
		for (uint32_t i = 0; i < trace->span_count; i++)
			count += !(trace->spans[i].flags & SPAN_SYNTHETIC);
	}
	return count;
}

/* Returns whether it was read without a complaint. */
static bool read_traces(struct slice input, struct read_options options, struct trace_set *set)
{
	struct warnings warnings = { 0 };
	struct error err = { "" };
	int rc = formats_read_memory("input", input, &options, set, &warnings, &err);
	assert(!rc || err.message[0]);
	bool is_sound = !rc && !warnings.texts.count;
	trace_set_assemble(set, &warnings);
	warnings_free(&warnings);
	return is_sound;
}

static void check_read_back(struct slice written, const struct trace_set *original)
{
	struct trace_set set = { 0 };
	read_traces(written, (struct read_options){ 0 }, &set);
	assert(set.record_count == count_recorded_spans(original));
	trace_set_free(&set);
}

/* One writer for each input keeps the runs short. */
static void check_writing(const struct trace_set *set, size_t choice)
{
	size_t writer_count = 1;
	while (trace_writer_at(writer_count))
		writer_count++;
	const struct trace_writer *writer = trace_writer_at(choice % writer_count);
	struct buffer written = { 0 };
	FILE *out = buffer_open(&written);
	writer->write(out, set->traces.items, set->traces.count);
	fclose(out);

	struct slice name = slice_of(writer->name);
	if (slice_is(name, "otlp-json"))
		check_json(&written);
	if (slice_starts_with(name, "otlp") || slice_is(name, "jaeger"))
		check_read_back(buffer_slice(&written), set);
	buffer_free(&written);
}

static bool read_and_check(struct slice input, const char *log_pattern)
{
	struct skew skew = { 0 };
	struct read_options options = { .keep_extras = input.length % 4 != 0,
		                        .log_pattern = log_pattern,
		                        .skew = &skew };
	struct trace_set set = { 0 };
	bool is_sound = read_traces(input, options, &set) && set.traces.count;
	check_traces(&set);
	if (set.traces.count)
		check_writing(&set, input.length);
	trace_set_free(&set);
	skew_free(&skew);
	return is_sound;
}

bool fuzz_reader(struct slice input)
{
	return read_and_check(input, NULL);
}

bool fuzz_plain_log(struct slice input)
{
	return read_and_check(input, LOG_PATTERN);
}

bool fuzz_redaction(struct slice input)
{
	privacy_hide_named("*token*");
	privacy_hide_all();
	return read_and_check(input, NULL);
}

static const struct symbol *admit_name(struct gate *gate UNUSED, enum name_use use UNUSED,
                                       struct slice text)
{
	return symbol_intern(text);
}

static const struct resource *admit_resource(struct gate *gate UNUSED, const struct symbol *service,
                                             struct attributes attributes)
{
	return resource_intern(service, attributes);
}

static const char *admit_span(struct gate *gate UNUSED, struct span *span)
{
	assert(span->resource && span->name);
	return NULL;
}

/* The first byte declares the format. */
bool fuzz_receiver(struct slice input)
{
	enum message_format format = fuzz_take(&input, 1) % (MESSAGE_ZIPKIN_JSON + 1);
	char *padded = memcpy(NEW(char, input.length + JSON_PADDING), input.data, input.length);
	struct gate gate = { admit_name, admit_resource, admit_span, PARTS_MAX };
	struct decoded decoded = { 0 };
	struct error err;
	int rc = message_decode(format, (struct slice){ padded, input.length }, &gate, &decoded,
	                        &err);
	free(padded);

	struct trace_set set = { 0 };
	struct warnings warnings = { 0 };
	if (!rc)
		trace_set_add(&set, &decoded.batch);
	trace_set_assemble(&set, &warnings);
	check_traces(&set);
	bool is_sound = set.traces.count && !decoded.problem_count;
	warnings_free(&warnings);
	trace_set_free(&set);
	decoded_free(&decoded);
	return is_sound;
}
