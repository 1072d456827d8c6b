/* Looks ahead through JSON in a stream, token by token or a whole value at once. Offsets count from
 * the stream's position, and nothing here moves that. */
#pragma once

#include "formats/input/stream.h"

#define JSON_OPENING_BYTES 10

struct json_cursor {
	struct stream *stream;
	char opening[JSON_OPENING_BYTES]; /* how the current document began */
};

/* In place of a byte, and as the reason why a value has no end. */
enum {
	JSON_END = -1,          /* of the stream */
	JSON_NEW_DOCUMENT = -2, /* a line starts afresh, so the one before was cut short */
};

/* Call at a document's first byte. */
void json_cursor_begin_document(struct json_cursor *cursor);

/* Moves *at past white space, and returns the byte there or one of the above. */
int json_cursor_token(struct json_cursor *cursor, size_t *at);

/* Moves *at past the value there and returns 0; or as far as it goes, and returns why it has no
 * end. A value beyond RECORD_MAX_BYTES fails the stream, and counts as its end. */
int json_cursor_pass_value(struct json_cursor *cursor, size_t *at);

/* The bytes between two offsets that have been passed; valid until the cursor is next used. */
struct slice json_cursor_text(struct json_cursor *cursor, size_t start, size_t end);
