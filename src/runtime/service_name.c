#include "runtime/service_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* Where the value of `key` starts in "key=value,key=value", or NULL. */
static const char *find_value(const char *list, const char *key)
{
	for (const char *member = list; *member; member += strcspn(member, ",")) {
		member += strspn(member, "," BLANKS);
		if (strncmp(member, key, strlen(key)) != 0)
			continue;
		const char *rest = member + strlen(key);
		rest += strspn(rest, BLANKS);
		if (*rest == '=')
			return rest + 1 + strspn(rest + 1, BLANKS);
	}
	return NULL;
}

static void percent_decode(const char *value, char *buffer, size_t size)
{
	const char *end = value + strcspn(value, ",");
	while (end > value && strchr(BLANKS, end[-1]))
		end--;

	size_t length = 0;
	for (; value < end && length + 1 < size; length++) {
		if (value[0] == '%' && isxdigit((unsigned char)value[1]) &&
		    isxdigit((unsigned char)value[2])) {
			char digits[] = { value[1], value[2], '\0' };
			buffer[length] = (char)strtol(digits, NULL, 16);
			value += 3;
		} else {
			buffer[length] = *value++;
		}
	}
	buffer[length] = '\0';
}

const char *service_name_from_environment(char *buffer, size_t size, const char *fallback)
{
	const char *name = secure_getenv("OTEL_SERVICE_NAME");
	if (name && *name)
		return name;

	const char *attributes = secure_getenv("OTEL_RESOURCE_ATTRIBUTES");
	const char *value = attributes ? find_value(attributes, "service.name") : NULL;
	if (!value)
		return fallback;
	percent_decode(value, buffer, size);
	return *buffer ? buffer : fallback;
}
