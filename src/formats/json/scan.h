/* Finds where a JSON object or array ends without parsing it, 64 bytes at a step. Every byte of a
 * file passes through here on one thread, so this bounds how far reading scales. */
#pragma once

#include "base/slice.h"

#define JSON_SCAN_BLOCK 64

/* A zeroed scan starts at the opening bracket, and can be resumed when there is more text. */
struct json_scan {
	size_t offset; /* how far it has come */
	int64_t depth;
	bool in_string, after_backslash;
};

enum json_scan_stop {
	JSON_SCAN_CLOSED,   /* `offset` is just past the closing bracket */
	JSON_SCAN_NEW_LINE, /* `offset` is at a bracket in a line's first column: see below */
	JSON_SCAN_STARVED,  /* the text ran out */
};

/* In JSON lines, a line that was cut short would swallow all that follow. So the scan stops at each
 * line that opens with a bracket, for the caller to judge; it goes on from there if called again.
 * A block's worth of bytes after the text must be readable. */
enum json_scan_stop json_scan(struct json_scan *scan, struct slice text);
/* The same without special instructions, which json_scan() falls back on. */
enum json_scan_stop json_scan_portable(struct json_scan *scan, struct slice text);

/* The offset of the quote that ends the string whose content starts at `at`, or text.length. */
size_t json_string_end(struct slice text, size_t at);

/* Whether the text opens like a JSON document, and not like a title such as "[export]". */
bool json_opens_document(struct slice text);
