/* A value as bytes, in baggage and among the constants of advice. Equal values have equal bytes.
 *
 *   0, 1, 2     null, false, true
 *   3           a real: 8 bytes
 *   4           text: 2 bytes of length, then the text
 *   5 to 12     an integer: 1 to 8 bytes, in two's complement
 *   16 to 63    the integers 0 to 47
 *   64 to 255   text of 0 to 191 bytes, which follow */
#pragma once

#include "advice/bytes.h"
#include "advice/datum.h"

enum {
	TAG_NULL,
	TAG_FALSE,
	TAG_TRUE,
	TAG_REAL,
	TAG_LONG_TEXT,
	TAG_INT,
	TAG_SMALL_INT = 16,
	TAG_SHORT_TEXT = 64,
};

#define ENCODED_NUMBER_MAX 9

/* What is left to read, and the room that is left to write in. All that follows returns false if
 * that is not enough, or is malformed. */
struct source {
	const uint8_t *at, *end;
};

struct room {
	uint8_t *at, *end;
};

HOT_INLINE bool encode_int(struct room *room, int64_t integer)
{
	if (RARELY(room->end - room->at < ENCODED_NUMBER_MAX))
		return false;
	if ((uint64_t)integer < TAG_SHORT_TEXT - TAG_SMALL_INT) {
		*room->at++ = TAG_SMALL_INT + integer;
		return true;
	}
	uint64_t magnitude = integer < 0 ? ~integer : integer;
	size_t length = (72 - __builtin_clzll(magnitude | 1)) / 8;
	*room->at = TAG_INT + length - 1;
	word_store(room->at + 1, integer);
	room->at += 1 + length;
	return true;
}

HOT_INLINE bool encode_text(struct room *room, const char *text, size_t length)
{
	if (RARELY((size_t)(room->end - room->at) < length + 3))
		return false;
	if (length <= UINT8_MAX - TAG_SHORT_TEXT) {
		*room->at++ = TAG_SHORT_TEXT + length;
	} else {
		*room->at = TAG_LONG_TEXT;
		*(loose_u16 *)(room->at + 1) = length;
		room->at += 3;
	}
	bytes_copy(room->at, (const uint8_t *)text, length);
	room->at += length;
	return true;
}

HOT_INLINE bool encode_datum(struct room *room, const struct datum *datum)
{
	if (datum->type == DATUM_TEXT)
		return encode_text(room, datum->text, datum->length);
	if (datum->type == DATUM_INT)
		return encode_int(room, datum->integer);
	if (RARELY(room->end - room->at < ENCODED_NUMBER_MAX))
		return false;
	if (datum->type == DATUM_REAL) {
		*room->at = TAG_REAL;
		word_store(room->at + 1, datum->integer);
		room->at += ENCODED_NUMBER_MAX;
	} else if (datum->type == DATUM_BOOL) {
		*room->at++ = datum->integer ? TAG_TRUE : TAG_FALSE;
	} else {
		*room->at++ = TAG_NULL;
	}
	return true;
}

HOT_INLINE bool decode_int(struct source *source, int64_t *out)
{
	if (RARELY(source->at == source->end))
		return false;
	unsigned tag = *source->at++;
	if (tag >= TAG_SMALL_INT) {
		*out = tag - TAG_SMALL_INT;
		return tag < TAG_SHORT_TEXT;
	}
	size_t length = tag + 1 - TAG_INT;
	if (RARELY(tag < TAG_INT || length > 8 || length > (size_t)(source->end - source->at)))
		return false;
	unsigned unused_bits = 64 - 8 * length;
	*out = (int64_t)(word_load_short(source->at, length) << unused_bits) >> unused_bits;
	source->at += length;
	return true;
}

HOT_INLINE bool decode_text(struct source *source, size_t length, struct datum *out)
{
	if (RARELY(length > (size_t)(source->end - source->at)))
		return false;
	*out = datum_text((const char *)source->at, length);
	source->at += length;
	return true;
}

/* Text is borrowed from the source. */
HOT_INLINE bool decode_datum(struct source *source, struct datum *out)
{
	if (RARELY(source->at == source->end))
		return false;
	unsigned tag = *source->at;
	if (tag >= TAG_INT && tag < TAG_SHORT_TEXT) {
		out->type = DATUM_INT;
		out->length = 0;
		return decode_int(source, &out->integer);
	}

	const uint8_t *payload = ++source->at;
	if (tag >= TAG_SHORT_TEXT)
		return decode_text(source, tag - TAG_SHORT_TEXT, out);
	if (tag <= TAG_TRUE) {
		*out = tag == TAG_NULL ? datum_null() : datum_bool(tag == TAG_TRUE);
		return true;
	}
	ptrdiff_t length = tag == TAG_REAL ? 8 : 2;
	if (source->end - payload < length)
		return false;
	source->at += length;
	if (tag == TAG_LONG_TEXT)
		return decode_text(source, *(const loose_u16 *)payload, out);
	*out = datum_real(real_of_bits(word_load(payload)));
	return out->type == DATUM_REAL;
}
