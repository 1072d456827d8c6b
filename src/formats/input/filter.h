/* A layer of encoding that a stream undoes. Layers are told by their first bytes, and may nest. */
#pragma once

#include "formats/input/stream.h"

struct filter {
	bool (*recognise)(struct slice head);
	void *(*open)(struct slice head);
	/* Decodes some of `source` into `out`, which has room for a few kilobytes at least. Returns
	 * how many bytes that made, which is 0 only at the end. */
	size_t (*pull)(void *state, struct stream *source, char *out, size_t capacity);
	void (*close)(void *state);
};

extern const struct filter gzip_filter, zstd_filter, length_prefix_filter, utf16_filter;
