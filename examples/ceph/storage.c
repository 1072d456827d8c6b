/* The storage service: objects come from its cache, or else from its disk. */
#include <stdlib.h>

#include "cache.h"
#include "message.h"
#include "tiers.h"

static uint64_t checksum(const struct object *content)
{
	PYTHIA_SPAN(span, "checksum");
	uint64_t sum = 0;
	for (size_t i = 0; i < OBJECT_WORDS; i++)
		sum = sum * 31 + content->words[i];
	return sum;
}

static void read_object(unsigned object, struct object *content)
{
	PYTHIA_SPAN(span, "read object");
	PYTHIA_INT(&span, "object_bytes", sizeof(*content));
	bool cache_hit = cache_get(object, content);
	PYTHIA_BOOL(&span, "cache_hit", cache_hit);
	if (cache_hit)
		return;
	disk_read(object, content);
	cache_put(object, content);
}

static void serve(struct message *request, struct object *content)
{
	PYTHIA_SERVER(span, "storage request", request->traceparent);
	if (request->operation == OPERATION_READ) {
		read_object(request->object, content);
		request->answer = checksum(content);
	} else {
		request->answer = sizeof(*content);
	}
}

void storage_run(const struct lane *lane)
{
	struct object *content = object_new();
	struct message request;
	while (message_receive(lane->front, &request)) {
		serve(&request, content);
		if (!message_send(lane->front, &request))
			break;
	}
	free(content);
}
