#include "trace/span.h"

const char *const span_kind_names[] = {
	[SPAN_KIND_INTERNAL] = "internal", [SPAN_KIND_SERVER] = "server",
	[SPAN_KIND_CLIENT] = "client",     [SPAN_KIND_PRODUCER] = "producer",
	[SPAN_KIND_CONSUMER] = "consumer",
};
