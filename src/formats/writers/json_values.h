/* Attribute values in JSON, for the cases that JSON has no spelling of its own for. */
#pragma once

#include "base/json_writer.h"
#include "trace/attribute.h"

/* A 64-bit integer as a decimal string, which no reader rounds. */
void json_put_decimal(struct json_writer *json, const char *key, int64_t value);
/* A number, or "NaN", "Infinity" or "-Infinity". */
void json_put_real(struct json_writer *json, const char *key, double value);
/* The nearest plain JSON, without a type. Bytes become base64, and integers that a double cannot
 * hold become strings. */
void json_put_plain(struct json_writer *json, const char *key, const struct attribute *value);
