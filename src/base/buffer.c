#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/vec.h"

char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	buffer->data = vec_grow(buffer->data, &buffer->capacity, buffer->length + extra + 1, 1);
	buffer->data[buffer->length + extra] = '\0';
	return buffer->data + buffer->length;
}

void buffer_append(struct buffer *buffer, struct slice bytes)
{
	char *end = buffer_reserve(buffer, bytes.length);
	if (bytes.length)
		memcpy(end, bytes.data, bytes.length);
	buffer->length += bytes.length;
}

void buffer_append_char(struct buffer *buffer, char byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->length++;
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	va_list measured;
	va_copy(measured, arguments);
	int length = vsnprintf(NULL, 0, format, measured);
	va_end(measured);
	if (length < 0)
		return;
	vsnprintf(buffer_reserve(buffer, length), (size_t)length + 1, format, arguments);
	buffer->length += length;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

struct slice buffer_slice(const struct buffer *buffer)
{
	return (struct slice){ buffer->data ? buffer->data : "", buffer->length };
}

static ssize_t append_written(void *buffer, const char *bytes, size_t length)
{
	buffer_append(buffer, (struct slice){ bytes, length });
	return (ssize_t)length;
}

FILE *buffer_open(struct buffer *buffer)
{
	FILE *out = fopencookie(buffer, "w", (cookie_io_functions_t){ .write = append_written });
	if (!out)
		memory_run_out();
	return out;
}

void buffer_clear(struct buffer *buffer)
{
	buffer->length = 0;
	if (buffer->data)
		buffer->data[0] = '\0';
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
