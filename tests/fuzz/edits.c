#include "fuzz/edits.h"

size_t edits_apply_next(struct slice *rest, const struct area *areas, size_t count)
{
	size_t index = fuzz_take(rest, 1) % count;
	size_t offset = fuzz_take(rest, 2);
	size_t length = fuzz_take(rest, 1);
	length = MIN(length, rest->length);
	struct area area = areas[index];
	if (area.size) {
		offset %= area.size;
		memcpy((char *)area.start + offset, rest->data, MIN(length, area.size - offset));
	}
	*rest = slice_range(*rest, length, rest->length);
	return index;
}

void edits_apply_all(struct slice edits, const struct area *areas, size_t count)
{
	while (edits.length)
		edits_apply_next(&edits, areas, count);
}
