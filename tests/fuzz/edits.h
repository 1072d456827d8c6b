/* Input as a run of edits to memory that starts out sound. It serves where a few bytes matter among
 * very many, and its seeds outlive changes of layout.
 *
 *     edit = area:1 offset:2 length:1 bytes */
#pragma once

#include "fuzz/target.h"

struct area {
	void *start;
	size_t size;
};

/* Applies the first edit, cut to fit. Returns its area's index. */
size_t edits_apply_next(struct slice *rest, const struct area *areas, size_t count);
void edits_apply_all(struct slice edits, const struct area *areas, size_t count);
