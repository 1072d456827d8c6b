/* UTF-16 in either byte order, as PowerShell and spreadsheets write it, to UTF-8. */
#include "base/memory.h"
#include "formats/input/filter.h"

#define PAIR_BYTES 4
#define REPLACEMENT 0xfffd

enum byte_order {
	ORDER_UNKNOWN,
	ORDER_LITTLE,
	ORDER_BIG
};

/* Without a mark, the text's start is nearly all ASCII: every other byte is zero. */
static enum byte_order find_order(struct slice head)
{
	if (slice_starts_with(head, "\xff\xfe"))
		return head.length > 3 && !head.data[2] && !head.data[3]
		               ? ORDER_UNKNOWN /* UTF-32 */
		               : ORDER_LITTLE;
	if (slice_starts_with(head, "\xfe\xff"))
		return ORDER_BIG;

	size_t units = head.length / 2;
	size_t little = 0;
	size_t big = 0;
	for (size_t i = 0; i < units; i++) {
		little += head.data[2 * i] && !head.data[2 * i + 1];
		big += !head.data[2 * i] && head.data[2 * i + 1];
	}
	if (4 * MAX(little, big) <= 3 * units)
		return ORDER_UNKNOWN;
	return little > big ? ORDER_LITTLE : ORDER_BIG;
}

static bool utf16_recognise(struct slice head)
{
	return find_order(head) != ORDER_UNKNOWN;
}

static void *utf16_open(struct slice head)
{
	enum byte_order order = find_order(head);
	return memory_duplicate(&order, 1, sizeof(order));
}

static uint32_t unit_at(const char *bytes, enum byte_order order)
{
	uint16_t unit = 0;
	memcpy(&unit, bytes, sizeof(unit));
	return order == ORDER_BIG ? be16toh(unit) : le16toh(unit);
}

/* Returns how many bytes the character takes. */
static size_t decode(struct slice bytes, enum byte_order order, uint32_t *code_point)
{
	uint32_t first = unit_at(bytes.data, order);
	uint32_t second = bytes.length >= PAIR_BYTES ? unit_at(bytes.data + 2, order) : 0;
	if ((first & 0xfc00) == 0xd800 && (second & 0xfc00) == 0xdc00) {
		*code_point = 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
		return PAIR_BYTES;
	}
	*code_point = (first & 0xf800) == 0xd800 ? REPLACEMENT : first;
	return 2;
}

static size_t encode(uint32_t code_point, char *out)
{
	static const uint8_t lead_of_length[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t length = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
	for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
		out[i] = (char)(0x80 | (code_point & 0x3f));
	out[0] = (char)(lead_of_length[length] | code_point);
	return length;
}

static size_t utf16_pull(void *state, struct stream *source, char *out, size_t capacity)
{
	const enum byte_order *order = state;
	struct slice bytes = stream_peek(source, PAIR_BYTES);
	if (bytes.length == 1)
		stream_fail(source, STREAM_DAMAGED, "%s: the UTF-16 text is cut off",
		            position_text(stream_position(source)).text);

	/* Until the very end, stop short of what might be half a pair. */
	size_t margin = bytes.length < PAIR_BYTES ? 2 : PAIR_BYTES;
	size_t used = 0;
	size_t made = 0;
	while (used + margin <= bytes.length && made + PAIR_BYTES <= capacity) {
		uint32_t code_point = 0;
		used += decode(slice_range(bytes, used, bytes.length), *order, &code_point);
		made += encode(code_point, out + made);
	}
	stream_skip(source, used);
	return made;
}

const struct filter utf16_filter = { utf16_recognise, utf16_open, utf16_pull, free };
