/* Streams compact JSON. It places the commas, and its strings are always valid UTF-8 with no raw
 * control character. `key` names a member of an object; it is NULL in an array or at the top.
 * Write errors are left on the stream, for ferror(). */
#pragma once

#include <stdio.h>

#include "base/slice.h"

struct json_writer {
	FILE *out;
	bool needs_comma;
};

void json_write_object(struct json_writer *json, const char *key);
void json_write_object_end(struct json_writer *json);
void json_write_array(struct json_writer *json, const char *key);
void json_write_array_end(struct json_writer *json);

void json_write_string(struct json_writer *json, const char *key, const char *text); /* or null */
void json_write_slice(struct json_writer *json, const char *key, struct slice text);
void json_write_int(struct json_writer *json, const char *key, int64_t value);
/* With as many digits as it takes to read back the same; null if it is not finite. */
void json_write_double(struct json_writer *json, const char *key, double value);
/* Nanoseconds as exact microseconds, with a fraction only where there is one. */
void json_write_micros(struct json_writer *json, const char *key, int64_t ns);
void json_write_bool(struct json_writer *json, const char *key, bool value);
void json_write_null(struct json_writer *json, const char *key);

/* Ends a top-level value with a line end; another may follow. */
void json_write_line_end(struct json_writer *json);
