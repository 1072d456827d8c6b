/* The bytes of one input, with compression, framing and UTF-16 undone, seen through a window that
 * moves forward. One thread uses a stream at a time.
 *
 * Reading never fails: the stream ends early, and keeps the reason as its fault. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/slice.h"

/* This many bytes past the end of a window may be loaded, though they mean nothing. */
#define STREAM_PADDING 64

/* The fault of an input that is cut off or corrupt: what came before it still counts. */
#define STREAM_DAMAGED (-EBADMSG)

struct position {
	uint64_t byte; /* from 0 */
	uint64_t line; /* from 1; 0 in binary data */
};

struct stream;

/* Neither takes ownership: the descriptor or the bytes must outlive the stream. */
struct stream *stream_from_file(int fd, struct progress *progress);
struct stream *stream_from_memory(struct slice bytes);
void stream_close(struct stream *stream); /* accepts NULL */

/* The window: at least `wanted` bytes, unless the stream ends first. It is valid until the next
 * peek. */
struct slice stream_peek(struct stream *stream, size_t wanted);
/* Moves past bytes that have been peeked. */
void stream_skip(struct stream *stream, size_t count);

/* Says that the stream is text, so that positions have lines. Call it before the first skip. */
void stream_count_lines(struct stream *stream, char line_end);
struct position stream_position(const struct stream *stream);

/* The first fault is kept, except that any other outranks STREAM_DAMAGED. */
__attribute__((format(printf, 3, 4))) void stream_fail(struct stream *stream, int code,
                                                       const char *format, ...);
/* Fails because the record at the stream's position is beyond RECORD_MAX_BYTES. */
void stream_refuse_record(struct stream *stream);
/* 0, or the fault's code. `err` may be NULL. */
int stream_fault(const struct stream *stream, struct error *err);

struct position_text {
	char text[64];
};

struct position_text position_text(struct position position); /* "line 3, byte 120" */
