#include "formats/json/fields.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/base64.h"
#include "formats/json/parser.h"
#include "formats/json/repair.h"

static_assert(STREAM_PADDING >= JSON_PADDING, "records are parsed in place");

const char *json_parse_record(struct decoder *decoder, struct slice text, struct json *root)
{
	if (!decoder->json)
		decoder->json = json_parser_new();
	if (!json_parse(decoder->json, text, root))
		return NULL;

	buffer_clear(&decoder->repaired);
	bool replaced = json_repair(&decoder->repaired, text);
	buffer_reserve(&decoder->repaired, JSON_PADDING);
	const char *flaw = json_parse(decoder->json, buffer_slice(&decoder->repaired), root);
	if (!flaw && replaced)
		decoder_warn(decoder, "characters that are not valid UTF-8 were replaced");
	return flaw;
}

static bool to_decimal(struct json value, struct decimal *out)
{
	struct short_text digits;
	switch (json_type(value)) {
	case JSON_INT:
		*out = (struct decimal){ json_int(value), 0 };
		return true;
	case JSON_UINT:
		*out = (struct decimal){ (uint64_t)json_int(value), 0 };
		return true;
	case JSON_DOUBLE:
		snprintf(digits.text, sizeof(digits.text), "%.18e", json_double(value));
		return decimal_parse(slice_of(digits.text), out);
	default:
		return decimal_parse(json_text(value), out);
	}
}

int64_t json_to_time_ns(struct json value, int64_t unit_ns)
{
	struct decimal amount;
	int64_t ns = 0;
	if (json_is_null(value))
		return TIME_ABSENT;
	if (to_decimal(value, &amount))
		return decimal_to_ns(amount, unit_ns);
	return timestamp_parse(json_text(value), &ns) ? ns : TIME_INVALID;
}

int64_t json_to_duration_ns(struct json value, int64_t unit_ns)
{
	const __int128 wrap = (__int128)1 << 64;
	struct decimal amount;
	if (!to_decimal(value, &amount))
		return json_is_null(value) ? TIME_ABSENT : TIME_INVALID;

	/* It may have wrapped in its own unit, or as nanoseconds before it was divided. */
	if (amount.digits > wrap - TIME_MAX_NS && amount.digits < wrap && !amount.exponent)
		return -unit_ns;
	__int128 ns = amount.digits * unit_ns;
	if (ns > wrap - TIME_MAX_NS && ns < wrap && !amount.exponent)
		return (int64_t)(ns - wrap);
	return decimal_to_ns(amount, unit_ns);
}

struct slice json_to_id(struct json value, struct short_text *digits)
{
	if (json_type(value) != JSON_INT && json_type(value) != JSON_UINT)
		return json_text(value);
	snprintf(digits->text, sizeof(digits->text), "%" PRIu64, (uint64_t)json_int(value));
	return slice_of(digits->text);
}

uint64_t json_to_span_id(struct json value)
{
	struct short_text digits;
	return span_id_parse(json_to_id(value, &digits));
}

static struct attribute to_attribute(struct decoder *decoder, const struct symbol *key,
                                     struct json value, int depth);

static struct attribute to_container(struct decoder *decoder, const struct symbol *key,
                                     struct json value, int depth)
{
	if (!attributes_may_nest(decoder, depth))
		return (struct attribute){ .key = key };

	size_t mark = attributes_mark(decoder);
	json_for_each(item, value)
		attributes_push(decoder, to_attribute(decoder, NULL, item, depth + 1));
	json_for_each_member(member, value) {
		const struct symbol *name = decoder_name(decoder, member.key);
		attributes_push(decoder, to_attribute(decoder, name, member.value, depth + 1));
	}
	return attributes_take_as(decoder, mark, key,
	                          json_type(value) == JSON_ARRAY ? VALUE_ARRAY : VALUE_MAP);
}

static struct attribute to_attribute(struct decoder *decoder, const struct symbol *key,
                                     struct json value, int depth)
{
	struct short_text digits;
	struct slice text;
	switch (json_type(value)) {
	case JSON_STRING:
	case JSON_UINT: /* as text, which loses no digit */
		text = json_to_id(value, &digits);
		return (struct attribute){
			.key = key,
			.type = VALUE_STRING,
			.length = text.length,
			.text = arena_string(decoder_arena(decoder), text),
		};
	case JSON_INT:
		return attribute_int(key, json_int(value));
	case JSON_DOUBLE:
		return attribute_double(key, json_double(value));
	case JSON_TRUE:
	case JSON_FALSE:
		return attribute_bool(key, json_type(value) == JSON_TRUE);
	case JSON_ARRAY:
	case JSON_OBJECT:
		return to_container(decoder, key, value, depth);
	default:
		return (struct attribute){ .key = key };
	}
}

struct attribute json_to_attribute(struct decoder *decoder, const struct symbol *key,
                                   struct json value)
{
	return to_attribute(decoder, key, value, 0);
}

struct attribute json_to_int_attribute(struct decoder *decoder, const struct symbol *key,
                                       struct json value)
{
	int64_t integer = 0;
	if (slice_to_int(json_text(value), &integer))
		return attribute_int(key, integer);
	double real = json_type(value) == JSON_DOUBLE ? json_double(value) : NAN;
	if (real == trunc(real) && fabs(real) < 0x1p63)
		return attribute_int(key, (int64_t)real);
	return json_to_attribute(decoder, key, value);
}

struct attribute json_to_double_attribute(struct decoder *decoder, const struct symbol *key,
                                          struct json value)
{
	struct slice text = json_text(value);
	double real = 0;
	if (json_type(value) == JSON_INT)
		real = (double)json_int(value);
	else if (slice_is(text, "NaN"))
		real = NAN;
	else if (slice_is(text, "Infinity") || slice_is(text, "+Inf"))
		real = INFINITY;
	else if (slice_is(text, "-Infinity") || slice_is(text, "-Inf"))
		real = -INFINITY;
	else if (!slice_to_double(text, &real))
		return json_to_attribute(decoder, key, value);
	return attribute_double(key, real);
}

struct attribute json_to_bool_attribute(struct decoder *decoder, const struct symbol *key,
                                        struct json value)
{
	struct slice text = json_text(value);
	if (slice_is(text, "true") || slice_is(text, "false"))
		return attribute_bool(key, slice_is(text, "true"));
	return json_to_attribute(decoder, key, value);
}

struct attribute json_to_bytes_attribute(struct decoder *decoder, const struct symbol *key,
                                         struct json value)
{
	struct slice text = json_text(value);
	char *bytes = ARENA_NEW(decoder_arena(decoder), char, text.length + 1);
	ptrdiff_t length = base64_decode(text, bytes);
	if (length < 0 || json_type(value) != JSON_STRING)
		return json_to_attribute(decoder, key, value);
	return (struct attribute){
		.key = key, .type = VALUE_BYTES, .length = length, .text = bytes
	};
}
