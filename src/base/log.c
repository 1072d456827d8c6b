#include "base/log.h"

#include "base/clock.h"
#include "base/text.h"

void log_line(const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);

	flockfile(stderr);
	text_print_line(stderr, "%s %s", timestamp_text(unix_ns()).text, buffer_slice(&text).data);
	funlockfile(stderr);
	buffer_free(&text);
}
