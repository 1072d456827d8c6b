/* A place in one stream: turns the library's messages into items, whose times never decrease. */
#pragma once

#include "formats/ctf/library/merge.h"

struct cursor {
	struct ctf_trace *trace;
	size_t stream;
	struct warnings *warnings;
	struct item item;

	const bt_message *message; /* which the item borrows from */
	const struct symbol *file;
	bool has_begun, has_ended;
	bool is_packet_lossy;
	int64_t packet_end_ns;
};

bool cursor_advance(struct cursor *cursor); /* false at the end */
