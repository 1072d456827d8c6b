/* An event log as JSON objects, one a line or in an array. The keys of the first objects are its
 * header; those of an inner object count as "outer.inner". */
#include "formats/format.h"

#include <math.h>
#include <stdio.h>

#include "formats/csv/needs.h"
#include "formats/events/record.h"
#include "formats/json/fields.h"
#include "formats/json/parser.h"
#include "formats/json/scan.h"
#include "formats/json/split.h"
#include "formats/json/start.h"
#include "formats/readers/json_readers.h"

#define DOUBLE_DIGITS 16

struct json_log {
	struct table_layout layout;
	struct slice keys[FIELD_COUNT]; /* empty for a field that it lacks */
	bool has_started;
	struct json_splitter *splitter; /* NULL for one object a line */
};

/* A look at the objects that lie wholly in the head. */
struct survey {
	struct slice rest;
	struct json_parser *parser;
	struct csv_row header;
	struct arena arena;
};

static bool next_object(struct survey *survey, struct json *object)
{
	struct slice *rest = &survey->rest;
	for (const char *start; (start = memchr(rest->data, '{', rest->length));) {
		struct slice text = slice_range(*rest, start - rest->data, rest->length);
		struct json_scan scan = { 0 };
		enum json_scan_stop stop = json_scan(&scan, text);
		if (stop == JSON_SCAN_STARVED)
			break;
		*rest = slice_range(text, MAX(scan.offset, 1), text.length);
		if (stop == JSON_SCAN_CLOSED &&
		    !json_parse(survey->parser, slice_range(text, 0, scan.offset), object))
			return true;
	}
	return false;
}

static void add_key(struct survey *survey, struct slice outer, struct slice key)
{
	struct slice name = slice_of(arena_printf(&survey->arena, "%.*s%s%.*s", SLICE_ARGS(outer),
	                                          outer.length ? "." : "", SLICE_ARGS(key)));
	vec_for_each(cell, &survey->header.cells) {
		if (slice_equals(*cell, name))
			return;
	}
	vec_push(&survey->header.cells, name);
}

/* Returns false if the objects are spans. */
static bool gather_keys(struct survey *survey)
{
	for (struct json object; next_object(survey, &object);) {
		if (json_is_trace_record(object))
			return false;
		json_for_each_member(member, object) {
			json_for_each_member(inner, member.value)
				add_key(survey, member.key, inner.key);
			if (json_type(member.value) != JSON_OBJECT)
				add_key(survey, slice_of(""), member.key);
		}
	}
	return true;
}

/* There is one in most records, and printf would take a third of the time. */
static struct slice spell_integer(int64_t number, struct short_text *digits)
{
	char *end = digits->text + sizeof(digits->text);
	char *start = end;
	uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
	do
		*--start = (char)('0' + rest % 10);
	while (rest /= 10);
	if (number < 0)
		*--start = '-';
	return (struct slice){ start, end - start };
}

/* A double holds too few digits for a time in nanoseconds: the rest would be noise. */
static struct slice spell(struct json value, struct short_text *digits)
{
	if (json_type(value) == JSON_STRING)
		return slice_trim(json_text(value));
	if (json_type(value) == JSON_INT)
		return spell_integer(json_int(value), digits);
	if (json_type(value) != JSON_DOUBLE)
		return json_to_id(value, digits);
	double number = json_double(value);
	int whole_digits = (int)log10(fmax(fabs(number), 1)) + 1;
	int length = snprintf(digits->text, sizeof(digits->text), "%.*f",
	                      MAX(DOUBLE_DIGITS - whole_digits, 0), number);
	return (struct slice){ digits->text, MIN((size_t)length, sizeof(digits->text) - 1) };
}

struct json_record {
	struct event_record record;
	struct short_text digits[FIELD_COUNT - FIELD_REQUEST];
};

static bool is_key(struct slice wanted, struct slice outer, struct slice key)
{
	if (!outer.length)
		return wanted.length && slice_equals(wanted, key);
	return wanted.length == outer.length + 1 + key.length &&
	       slice_equals(slice_range(wanted, 0, outer.length), outer) &&
	       slice_equals(slice_range(wanted, outer.length + 1, wanted.length), key);
}

static void take_member(const struct json_log *log, struct slice outer, struct json_member member,
                        struct json_record *out)
{
	for (enum field field = FIELD_REQUEST; field < FIELD_COUNT; field++) {
		if (is_key(log->keys[field], outer, member.key))
			*event_cell(&out->record, field) =
				spell(member.value, &out->digits[field - FIELD_REQUEST]);
	}
}

static void take_record(const struct json_log *log, struct json object, struct json_record *out)
{
	for (enum field field = FIELD_REQUEST; field < FIELD_COUNT; field++)
		*event_cell(&out->record, field) = slice_of("");
	json_for_each_member(member, object) {
		take_member(log, slice_of(""), member, out);
		json_for_each_member(inner, member.value)
			take_member(log, member.key, inner, out);
	}
}

static void survey_times(struct json_log *log, struct survey *survey)
{
	struct time_survey times = { 0 };
	for (struct json object; next_object(survey, &object);) {
		struct json_record taken;
		take_record(log, object, &taken);
		time_survey_note(&times, &log->layout, *event_cell(&taken.record, FIELD_TIMESTAMP));
	}
	time_survey_settle(&times, &log->layout);
}

static bool match_keys(struct json_log *log, struct survey *survey,
                       const struct read_options *options, struct error *why)
{
	struct table_layout *layout = &log->layout;
	layout->is_log = true;
	if (layout_match_header(layout, &survey->header, options) < LOG_NEAR_MISS_FIELDS ||
	    layout_check(layout, options, why))
		return false;
	/* A key that only some objects have may be missing from the first ones. */
	log->keys[FIELD_MACHINE] = slice_of(field_name(FIELD_MACHINE));
	log->keys[FIELD_ITEM] = slice_of(field_name(FIELD_ITEM));
	for (enum field field = FIELD_REQUEST; field < FIELD_COUNT; field++) {
		if (layout_has(layout, field))
			log->keys[field] = symbol_slice(layout_header(layout, field));
	}
	return true;
}

/* Lines are quicker to cut, and the splitter would take a member such as "data" for an envelope. */
static bool is_in_lines(struct slice objects)
{
	struct slice line = slice_trim(slice_cut(&objects, '\n'));
	struct json_scan scan = { 0 };
	return slice_starts_with(line, "{") && json_scan(&scan, line) == JSON_SCAN_CLOSED &&
	       scan.offset == line.length;
}

static void close_log(void *state)
{
	struct json_log *log = state;
	if (log->splitter)
		json_splitter_free(log->splitter);
	vec_free(&log->layout.columns);
	free(log);
}

static void *open_log(struct stream *stream, const struct read_options *options, struct error *why)
{
	struct slice head = format_head(stream);
	const char *document = json_find_document(head);
	if (!document)
		return NULL;

	struct json_log *log = NEW(struct json_log, 1);
	struct slice objects = slice_range(head, document - head.data, head.length);
	struct survey survey = { objects, .parser = json_parser_new() };
	if (gather_keys(&survey) && match_keys(log, &survey, options, why)) {
		survey.rest = objects;
		survey_times(log, &survey);
		json_skip_title(stream, head, document);
		if (!is_in_lines(objects))
			log->splitter = json_splitter_new(stream, false);
	} else {
		close_log(log);
		log = NULL;
	}
	json_parser_free(survey.parser);
	vec_free(&survey.header.cells);
	arena_free(&survey.arena);
	return log;
}

static bool split_log(void *state, struct stream *stream, struct chunk *chunk)
{
	struct json_log *log = state;
	if (!log->has_started)
		event_layout_warn(&log->layout, chunk, stream_position(stream));
	log->has_started = true;
	return log->splitter ? json_split(log->splitter, chunk) : chunk_add_lines(chunk, stream);
}

static void decode_value(const struct json_log *log, struct decoder *decoder, struct slice bytes)
{
	if (!bytes.length)
		return;
	struct json value = { 0 };
	const char *flaw = json_parse_record(decoder, bytes, &value);
	if (flaw) {
		decoder_warn(decoder, "skipped a record that is not valid JSON: %s", flaw);
		return;
	}
	struct json_record taken;
	json_for_each(object, value) {
		take_record(log, object, &taken);
		event_record_add(decoder, &log->layout, &taken.record);
	}
	if (json_type(value) != JSON_ARRAY) {
		take_record(log, value, &taken);
		event_record_add(decoder, &log->layout, &taken.record);
	}
}

static void decode_log(const void *state, struct decoder *decoder,
                       enum record_role role __attribute__((unused)), struct slice bytes)
{
	const struct json_log *log = state;
	if (log->splitter) {
		decode_value(log, decoder, bytes);
		return;
	}
	while (bytes.length && !decoder->out->refusal) {
		struct slice line = slice_cut(&bytes, '\n');
		decode_value(log, decoder, slice_trim(line));
		decoder_pass_line(decoder, line);
	}
}

const struct format json_log_format = { open_log, split_log, decode_log, close_log };
