/* From JSON to the parts of a span, the same way in every format. */
#pragma once

#include "formats/decode/builder.h"
#include "formats/json/value.h"

/* Parses a record, repairing it if need be. Returns NULL, or what is wrong with it. The text must
 * be followed by JSON_PADDING; the value lasts until the decoder's next parse. */
const char *json_parse_record(struct decoder *decoder, struct slice text, struct json *root);

/* A number of units, as a number or a string, or a date. TIME_ABSENT for null. */
int64_t json_to_time_ns(struct json value, int64_t unit_ns);
/* The same, where a number just short of 2^64 is a negative one that wrapped around. */
int64_t json_to_duration_ns(struct json value, int64_t unit_ns);

/* An id's text. One that was written as a number is spelled into `digits`. */
struct slice json_to_id(struct json value, struct short_text *digits);
uint64_t json_to_span_id(struct json value);

/* An attribute of the value's own type. */
struct attribute json_to_attribute(struct decoder *decoder, const struct symbol *key,
                                   struct json value);
/* These take a value that is declared to have the type, and may be spelled as a string. One that
 * does not fit keeps its own type. */
struct attribute json_to_int_attribute(struct decoder *decoder, const struct symbol *key,
                                       struct json value);
struct attribute json_to_double_attribute(struct decoder *decoder, const struct symbol *key,
                                          struct json value);
struct attribute json_to_bool_attribute(struct decoder *decoder, const struct symbol *key,
                                        struct json value);
struct attribute json_to_bytes_attribute(struct decoder *decoder, const struct symbol *key,
                                         struct json value);
