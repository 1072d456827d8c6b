#include "trace/id.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/symbol.h"

#define UUID_LENGTH 36

static bool forgets_text;

void id_forget_text(void)
{
	forgets_text = true;
}

/* Text that is not hex is interned and stands for its hash, which leads back to the text. */
static uint64_t named_id(struct slice text)
{
	return forgets_text ? slice_hash(text) : symbol_intern(text)->hash;
}

/* Bit 4 marks a digit, so that one test at the end covers every byte. */
#define IS_DIGIT 0x10
static const uint8_t hex_digits[256] = {
	['0'] = 0x10, ['1'] = 0x11, ['2'] = 0x12, ['3'] = 0x13, ['4'] = 0x14, ['5'] = 0x15,
	['6'] = 0x16, ['7'] = 0x17, ['8'] = 0x18, ['9'] = 0x19, ['a'] = 0x1a, ['b'] = 0x1b,
	['c'] = 0x1c, ['d'] = 0x1d, ['e'] = 0x1e, ['f'] = 0x1f, ['A'] = 0x1a, ['B'] = 0x1b,
	['C'] = 0x1c, ['D'] = 0x1d, ['E'] = 0x1e, ['F'] = 0x1f,
};

static bool parse_half(struct slice text, uint64_t *out)
{
	uint64_t value = 0;
	uint8_t all = IS_DIGIT;
	for (size_t i = 0; i < text.length; i++) {
		uint8_t digit = hex_digits[(unsigned char)text.data[i]];
		all &= digit;
		value = value << 4 | (digit & 0xf);
	}
	*out = value;
	return all && text.length <= 16;
}

static bool parse_hex(struct slice text, struct trace_id *out)
{
	size_t split = text.length > 16 ? text.length - 16 : 0;
	return parse_half(slice_range(text, 0, split), &out->high) &&
	       parse_half(slice_range(text, split, text.length), &out->low);
}

static bool parse_uuid(struct slice text, struct trace_id *out)
{
	if (text.length != UUID_LENGTH)
		return false;
	char digits[UUID_LENGTH];
	size_t length = 0;
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] != '-')
			digits[length++] = text.data[i];
	}
	return length == 32 && parse_hex((struct slice){ digits, length }, out);
}

struct trace_id trace_id_parse(struct slice text)
{
	struct trace_id id = { 0 };
	if (!text.length || parse_hex(text, &id) || parse_uuid(text, &id))
		return id;
	return (struct trace_id){ .low = named_id(text) };
}

uint64_t span_id_parse(struct slice text)
{
	struct trace_id id = { 0 };
	if (parse_half(text, &id.low) || parse_uuid(text, &id))
		return id.low;
	return named_id(text);
}

struct id_text span_id_text(uint64_t id)
{
	struct id_text result;
	const struct symbol *name = symbol_with_hash(id);
	if (name && name->length < sizeof(result.text))
		memcpy(result.text, name->text, name->length + 1);
	else
		snprintf(result.text, sizeof(result.text), "%016" PRIx64, id);
	return result;
}

struct id_text trace_id_text(struct trace_id id, bool wide)
{
	if (!id.high && (!wide || symbol_with_hash(id.low)))
		return span_id_text(id.low);
	struct id_text result;
	snprintf(result.text, sizeof(result.text), "%016" PRIx64 "%016" PRIx64, id.high, id.low);
	return result;
}
