#include "node/process_resource.h"

#include <limits.h>
#include <unistd.h>

static struct attribute text_attribute(const struct symbol *key, const char *text)
{
	return (struct attribute){ key, VALUE_STRING, strlen(text), .text = text };
}

const struct resource *process_resource(const struct symbol *service,
                                        const struct symbol *executable, pid_t pid)
{
	char host[HOST_NAME_MAX + 1] = "";
	gethostname(host, HOST_NAME_MAX);
	struct attribute items[4];
	uint32_t count = 0;
	items[count++] = text_attribute(SYMBOL("host.name"), host);
	items[count++] = text_attribute(TRACER_KEY, TRACER_NAME->text);
	if (executable)
		items[count++] =
			text_attribute(SYMBOL("process.executable.name"), executable->text);
	if (pid)
		items[count++] = attribute_int(SYMBOL("process.pid"), pid);
	return resource_intern(service, (struct attributes){ items, count });
}
