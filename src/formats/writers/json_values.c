#include "formats/writers/json_values.h"

#include <inttypes.h>
#include <math.h>

#include "base/base64.h"
#include "base/memory.h"

#define MAX_EXACT_IN_DOUBLE ((INT64_C(1) << 53) - 1)

void json_put_decimal(struct json_writer *json, const char *key, int64_t value)
{
	char digits[24];
	snprintf(digits, sizeof(digits), "%" PRId64, value);
	json_write_string(json, key, digits);
}

void json_put_real(struct json_writer *json, const char *key, double value)
{
	if (isnan(value))
		json_write_string(json, key, "NaN");
	else if (isinf(value))
		json_write_string(json, key, value < 0 ? "-Infinity" : "Infinity");
	else
		json_write_double(json, key, value);
}

static void put_base64(struct json_writer *json, const char *key, struct slice bytes)
{
	struct buffer text = { 0 };
	base64_append(&text, bytes);
	json_write_slice(json, key, buffer_slice(&text));
	buffer_free(&text);
}

void json_put_plain(struct json_writer *json, const char *key, const struct attribute *value)
{
	switch (value->type) {
	case VALUE_EMPTY:
		json_write_null(json, key);
		break;
	case VALUE_STRING:
		json_write_slice(json, key, attribute_slice(value));
		break;
	case VALUE_BOOL:
		json_write_bool(json, key, value->boolean);
		break;
	case VALUE_INT:
		if (value->integer > MAX_EXACT_IN_DOUBLE || value->integer < -MAX_EXACT_IN_DOUBLE)
			json_put_decimal(json, key, value->integer);
		else
			json_write_int(json, key, value->integer);
		break;
	case VALUE_DOUBLE:
		json_put_real(json, key, value->real);
		break;
	case VALUE_BYTES:
		put_base64(json, key, (struct slice){ value->text, value->length });
		break;
	case VALUE_ARRAY:
		json_write_array(json, key);
		for (uint32_t i = 0; i < value->length; i++)
			json_put_plain(json, NULL, &value->members[i]);
		json_write_array_end(json);
		break;
	case VALUE_MAP:
		json_write_object(json, key);
		for (uint32_t i = 0; i < value->length; i++)
			json_put_plain(json, value->members[i].key->text, &value->members[i]);
		json_write_object_end(json);
		break;
	}
}
