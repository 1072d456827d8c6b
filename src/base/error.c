#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Built apart, because the cause or an argument may be the old message. */
__attribute__((format(printf, 2, 0))) static struct error
describe(const char *cause, const char *format, va_list arguments)
{
	struct error result;
	vsnprintf(result.message, sizeof(result.message), format, arguments);
	if (*cause) {
		size_t length = strlen(result.message);
		size_t room = sizeof(result.message) - length;
		snprintf(result.message + length, room, ": %.*s", (int)room, cause);
	}
	return result;
}

int error_set(struct error *err, int code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	*err = describe("", format, arguments);
	va_end(arguments);
	return code;
}

int error_wrap(struct error *err, int code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	*err = describe(err->message, format, arguments);
	va_end(arguments);
	return code;
}

int error_from_errno(struct error *err, const char *format, ...)
{
	int code = errno ? errno : EIO;
	char text[128];
	va_list arguments;
	va_start(arguments, format);
	*err = describe(strerror_r(code, text, sizeof(text)), format, arguments);
	va_end(arguments);
	return -code;
}
