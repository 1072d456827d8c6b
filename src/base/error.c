#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void describe(struct error *err, const char *cause,
                                                           const char *format, va_list arguments)
{
	/* Built apart, because the cause or an argument may be the old message. */
	struct error result;
	vsnprintf(result.message, sizeof(result.message), format, arguments);
	if (cause) {
		size_t length = strlen(result.message);
		size_t room = sizeof(result.message) - length;
		snprintf(result.message + length, room, ": %.*s", (int)room, cause);
	}
	*err = result;
}

int error_set(struct error *err, int code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	describe(err, NULL, format, arguments);
	va_end(arguments);
	return code;
}

int error_wrap(struct error *err, int code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	describe(err, err->message, format, arguments);
	va_end(arguments);
	return code;
}

int error_from_errno(struct error *err, const char *format, ...)
{
	int code = errno ? errno : EIO;
	char text[128];
	va_list arguments;
	va_start(arguments, format);
	describe(err, strerror_r(code, text, sizeof(text)), format, arguments);
	va_end(arguments);
	return -code;
}
