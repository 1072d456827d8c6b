/* A portrait: one occurrence of a stall as a trace, which is made from its samples. So it exists
 * even if the request was not recorded. A zeroed one is none. */
#pragma once

#include "node/hunt/episode.h"
#include "trace/trace.h"

#define OUTSIDE_NAME "(outside any request)"
#define SOCKET_QUEUE_NAME "(socket queue)"

struct portrait {
	struct trace trace;
	struct arena arena;
};

struct portrait portrait_of_spell(const struct spell *spell);
/* `culprit` is what it waited for; or NULL. */
struct portrait portrait_of_late_request(const struct late_request *late,
                                         const struct episode *culprit);
void portrait_free(struct portrait *portrait);
