/* A growable run of bytes, always followed by a NUL. A zeroed buffer is empty and ready. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/slice.h"

struct buffer {
	char *data;
	size_t length, capacity;
};

/* Makes room for `extra` more bytes and returns where they go; the caller advances `length`. */
char *buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_append(struct buffer *buffer, struct slice bytes);
void buffer_append_char(struct buffer *buffer, char byte);
__attribute__((format(printf, 2, 3))) void buffer_printf(struct buffer *buffer, const char *format,
                                                         ...);
__attribute__((format(printf, 2, 0))) void buffer_vprintf(struct buffer *buffer, const char *format,
                                                          va_list arguments);
struct slice buffer_slice(const struct buffer *buffer); /* its data is never NULL */
/* What is written to the stream is appended, at the latest by fclose(). */
FILE *buffer_open(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
