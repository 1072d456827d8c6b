/* How long a program's requests take when they do end, and so when one is overdue. A zeroed set is
 * ready. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "result/group.h"
#include "trace/trace.h"

struct norm {
	uint64_t count;
	int64_t slowest_ns;
};

struct norms {
	VEC(struct norm) all;
	struct map index; /* by service and type; a service's own has no type */
};

void norms_free(struct norms *norms);

/* A type's name is NULL if it is unknown. */
void norms_note(struct norms *norms, struct frame type, int64_t duration_ns);
void norms_note_trace(struct norms *norms, const struct trace *trace);

uint64_t norms_count(const struct norms *norms, const struct symbol *service);
/* Of that type, if enough of it have ended; else of its service. 0 if none has ended. */
int64_t norms_slowest_ns(const struct norms *norms, struct frame type);
int64_t norms_patience_ns(const struct norms *norms, struct frame type);

/* Whether the span is a request's whole stay in a process. */
bool span_is_request(const struct trace *trace, const struct span *span);
