/* A machine whose state is the stack of envelopes that it is in. Each step takes one member or
 * element off the stream: it enters it, passes over it, or adds it to the chunk as a record. */
#include "formats/json/split.h"

#include "formats/bounds.h"
#include "formats/json/cursor.h"
#include "formats/json/envelope.h"
#include "formats/json/repair.h"
#include "formats/json/scan.h"

#define FRAMES_MAX 16
#define LOOKAHEAD_BYTES 256
#define RECORD_SEPARATOR 0x1e /* RFC 7464 */
#define NOT_A_MEMBER 1        /* beside the cursor's reasons */

struct frame {
	enum json_level level; /* of the object, or of the array's elements */
	bool is_array;
};

struct json_splitter {
	struct json_cursor cursor;
	bool needs_scopes, ended;
	struct frame frames[FRAMES_MAX];
	size_t depth;
	size_t scrap_count; /* of the latest records, how many were too short to hold a span */
	struct chunk_context context;
	struct chunk *chunk;
};

/* A member up to the start of its value. */
struct member {
	enum json_level inner; /* if it leads to spans */
	bool is_context, marks_record, lists_errors;
	int first; /* the value's first byte */
};

static struct position position_of(const struct json_splitter *splitter)
{
	return stream_position(splitter->cursor.stream);
}

static void skip(struct json_splitter *splitter, size_t count)
{
	stream_skip(splitter->cursor.stream, count);
}

/* Skips white space, and returns what follows it. */
static int next_token(struct json_splitter *splitter)
{
	size_t at = 0;
	int token = json_cursor_token(&splitter->cursor, &at);
	skip(splitter, at);
	return token;
}

static bool at_document(struct json_splitter *splitter)
{
	struct slice ahead = stream_peek(splitter->cursor.stream, LOOKAHEAD_BYTES);
	return json_opens_document(slice_range(ahead, 0, MIN(ahead.length, LOOKAHEAD_BYTES)));
}

/* Skips to the next line that opens a document in its first column. */
static void skip_damage(struct json_splitter *splitter)
{
	struct position start = position_of(splitter);
	struct slice window = stream_peek(splitter->cursor.stream, 1);
	for (; window.length; window = stream_peek(splitter->cursor.stream, 1)) {
		const char *line_end = memchr(window.data, '\n', window.length);
		skip(splitter, line_end ? (size_t)(line_end + 1 - window.data) : window.length);
		if (line_end && at_document(splitter))
			break;
	}
	chunk_add_damage(splitter->chunk, start, "skipped text that is not valid JSON, up to %s",
	                 position_text(position_of(splitter)).text);
}

/* Leaves the document at the stream's position, for a reason of the cursor's or NOT_A_MEMBER. */
static void abandon(struct json_splitter *splitter, int reason)
{
	splitter->depth = 0;
	if (reason == JSON_END) {
		splitter->ended = true;
		stream_fail(splitter->cursor.stream, STREAM_DAMAGED,
		            "%s: the file is cut off, or lacks a quote or a bracket",
		            position_text(position_of(splitter)).text);
	} else if (reason == JSON_NEW_DOCUMENT || at_document(splitter)) {
		chunk_add_damage(splitter->chunk, position_of(splitter),
		                 "the document before this one is cut off; "
		                 "the spans that were whole have been read");
	} else {
		skip_damage(splitter);
	}
}

static void add_salvaged(struct json_splitter *splitter, enum record_role role, struct slice text)
{
	struct buffer whole = { 0 };
	if (!json_salvage(&whole, text))
		chunk_add_damage(splitter->chunk, position_of(splitter), "skipped a record: %s",
		                 JSON_TOO_DEEP);
	else if (whole.length)
		chunk_add(splitter->chunk, role, position_of(splitter), buffer_slice(&whole));
	buffer_free(&whole);
}

static void count_scraps(struct json_splitter *splitter, size_t record_length)
{
	splitter->scrap_count = record_length <= SCRAP_MAX_BYTES ? splitter->scrap_count + 1 : 0;
	if (splitter->scrap_count < SCRAPS_MAX)
		return;
	splitter->ended = true;
	stream_fail(splitter->cursor.stream, STREAM_DAMAGED,
	            "%s: stopped at the limit of %d values in a row that are too short to be spans",
	            position_text(position_of(splitter)).text, SCRAPS_MAX);
}

static void take_record(struct json_splitter *splitter, enum json_level level)
{
	static const enum record_role roles[] = {
		[LEVEL_DOCUMENT] = RECORD_WHOLE,
		[LEVEL_RESOURCE_SPANS] = RECORD_RESOURCE_SPANS,
		[LEVEL_SCOPE_SPANS] = RECORD_SCOPE_SPANS,
		[LEVEL_SPAN] = RECORD_SPAN,
	};
	size_t end = 0;
	int reason = json_cursor_pass_value(&splitter->cursor, &end);
	struct slice text = json_cursor_text(&splitter->cursor, 0, end);
	if (!reason)
		chunk_add(splitter->chunk, roles[level], position_of(splitter), text);
	else if (level != LEVEL_SPAN && end <= RECORD_MAX_BYTES)
		add_salvaged(splitter, roles[level], text);
	skip(splitter, end);
	count_scraps(splitter, end);
	if (reason)
		abandon(splitter, reason);
}

/* Moves *at from a key's opening quote to its value. Returns 0, or why there is no member. */
static int read_member(struct json_splitter *splitter, enum json_level level, size_t *at,
                       struct member *member)
{
	size_t start = *at;
	int reason = json_cursor_pass_value(&splitter->cursor, at);
	if (reason)
		return reason;
	struct slice key = json_cursor_text(&splitter->cursor, start + 1, *at - 1);
	member->inner = envelope_inner_level(level, key);
	member->is_context = envelope_is_context(level, key);
	member->lists_errors = level == LEVEL_DOCUMENT && slice_is(key, "errors"); /* Jaeger's */
	member->marks_record = slice_is(key, "traceID") || slice_is(key, "traceId") ||
	                       slice_is(key, "spans") || slice_is(key, "info");

	int colon = json_cursor_token(&splitter->cursor, at);
	if (colon != ':')
		return colon < 0 ? colon : NOT_A_MEMBER;
	++*at;
	member->first = json_cursor_token(&splitter->cursor, at);
	if (member->first != '[' && (member->first != '{' || member->inner != LEVEL_DOCUMENT))
		member->inner = LEVEL_NONE;
	return MIN(member->first, 0);
}

/* Whether the object at the stream's position can be taken apart: it has a member that leads to
 * spans, and their context comes before it. */
static bool is_envelope(struct json_splitter *splitter, enum json_level level)
{
	bool has_context =
		level == LEVEL_DOCUMENT || (level == LEVEL_SCOPE_SPANS && !splitter->needs_scopes);
	for (size_t at = 1; json_cursor_token(&splitter->cursor, &at) == '"'; at++) {
		struct member member;
		if (read_member(splitter, level, &at, &member))
			return false;
		if (member.inner)
			return has_context;
		has_context |= member.is_context;
		if (member.marks_record || json_cursor_pass_value(&splitter->cursor, &at) ||
		    json_cursor_token(&splitter->cursor, &at) != ',')
			return false;
	}
	return false;
}

/* An empty list is a record, as it shows the file to be traces, only none of them. */
static bool has_elements(struct json_splitter *splitter)
{
	size_t at = 1;
	return json_cursor_token(&splitter->cursor, &at) != ']';
}

/* Enters or takes the value at the stream's position, whose first byte is `first`. */
static void step_value(struct json_splitter *splitter, enum json_level level, int first)
{
	bool has_room = splitter->depth < FRAMES_MAX;
	if (first == '[' && !has_elements(splitter)) {
		take_record(splitter, LEVEL_DOCUMENT);
	} else if (has_room && (first == '[' || (first == '{' && level != LEVEL_SPAN &&
	                                         is_envelope(splitter, level)))) {
		splitter->frames[splitter->depth++] = (struct frame){ level, first == '[' };
		if (first == '{' && level == LEVEL_SCOPE_SPANS)
			chunk_set_context(splitter->chunk, &splitter->context, RECORD_SCOPE,
			                  position_of(splitter), slice_of(""));
		skip(splitter, 1);
	} else {
		take_record(splitter, level);
	}
}

static void step_member(struct json_splitter *splitter, enum json_level level)
{
	struct member member;
	size_t at = 0;
	int reason = read_member(splitter, level, &at, &member);
	skip(splitter, at);
	if (!reason && member.inner) {
		step_value(splitter, member.inner, member.first);
		return;
	}

	if (!reason && member.lists_errors && member.first == '[' && has_elements(splitter))
		chunk_add_damage(splitter->chunk, position_of(splitter),
		                 "the server listed errors here, so traces may be missing");
	if (!reason) {
		at = 0;
		reason = json_cursor_pass_value(&splitter->cursor, &at);
		if (!reason && member.is_context)
			chunk_set_context(
				splitter->chunk, &splitter->context,
				level == LEVEL_RESOURCE_SPANS ? RECORD_RESOURCE : RECORD_SCOPE,
				position_of(splitter), json_cursor_text(&splitter->cursor, 0, at));
		skip(splitter, at);
	}
	if (reason)
		abandon(splitter, reason);
}

static void step_within_envelope(struct json_splitter *splitter)
{
	struct frame frame = splitter->frames[splitter->depth - 1];
	int token = next_token(splitter);
	if (token < 0) {
		abandon(splitter, token);
	} else if (token == ',') {
		skip(splitter, 1);
	} else if (token == (frame.is_array ? ']' : '}')) {
		skip(splitter, 1);
		splitter->depth--;
	} else if (frame.is_array) {
		step_value(splitter, frame.level, token);
	} else if (token == '"') {
		step_member(splitter, frame.level);
	} else {
		abandon(splitter, NOT_A_MEMBER);
	}
}

static void step_between_documents(struct json_splitter *splitter)
{
	const char *byte_order_mark = "\ufeff"; /* where files were joined */
	int token = next_token(splitter);
	if (token == JSON_END) {
		splitter->ended = true;
	} else if (token == ',' || token == RECORD_SEPARATOR) {
		skip(splitter, 1);
	} else if (at_document(splitter)) {
		json_cursor_begin_document(&splitter->cursor);
		step_value(splitter, LEVEL_DOCUMENT,
		           stream_peek(splitter->cursor.stream, 1).data[0]);
	} else if (slice_starts_with(stream_peek(splitter->cursor.stream, 1), byte_order_mark)) {
		skip(splitter, strlen(byte_order_mark));
	} else {
		skip_damage(splitter);
	}
}

bool json_split(struct json_splitter *splitter, struct chunk *chunk)
{
	splitter->chunk = chunk;
	chunk_resume_context(chunk, &splitter->context);
	while (!splitter->ended && !chunk_is_full(chunk)) {
		if (splitter->depth)
			step_within_envelope(splitter);
		else
			step_between_documents(splitter);
	}
	return !splitter->ended;
}

struct json_splitter *json_splitter_new(struct stream *stream, bool needs_scopes)
{
	struct json_splitter *splitter = NEW(struct json_splitter, 1);
	splitter->cursor.stream = stream;
	splitter->needs_scopes = needs_scopes;
	return splitter;
}

void json_splitter_free(struct json_splitter *splitter)
{
	chunk_context_free(&splitter->context);
	free(splitter);
}
