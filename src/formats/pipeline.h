/* Reads files on all threads. A free thread cuts the next chunk from an open file that nobody is
 * cutting, or opens another file, and then decodes that chunk while its bytes are still in the
 * cache. So one large file and many small ones keep all threads busy, with one chunk each. */
#pragma once

#include "formats/format.h"
#include "formats/input/listing.h"

/* One input, and what became of it. */
struct reading {
	struct input input;
	const struct slice *memory; /* if set, it is read in place of the input's path */

	VEC(struct decoded *) chunks; /* in the order of the input */
	int fault;                    /* 0, STREAM_DAMAGED, or why reading failed */
	bool is_foreign;              /* it has no known format */
	char *reason;                 /* for either */

	/* The pipeline's own. */
	int fd;
	struct stream *stream;
	const struct format *format;
	void *format_state;
};

/* After a named file has failed, later ones may be left unread. The options must have a log. */
void pipeline_run(struct reading *readings, size_t count, const struct read_options *options,
                  size_t thread_count);
void reading_free(struct reading *reading);
