/* A request, as a server's system calls show it. Ids are those of our PID namespace. */
#pragma once

#include <sys/types.h>

#include "assemble/kernel/timeline.h"
#include "node/outside/registry.h"

/* A time in which one thread worked for it. */
struct stint {
	pid_t pid, tid;
	struct period period;
	bool was_crowded_out; /* since the stint before, its thread has only served others */
};

/* A message that it sent to another server. */
struct outcall {
	pid_t pid, tid;
	uint64_t connection, span;
	const struct symbol *name; /* "call 10.0.0.7:5432" */
	int64_t sent_ns;           /* 0 while it has only connected */
	int64_t answered_ns;
	pid_t callee; /* if that is followed, and took it as a request */
};

struct served {
	struct registry_key key; /* its socket; and its thread, if that is for datagrams */
	struct trace_id trace;
	uint64_t span, parent_span;
	uint64_t root_span; /* of the first request on this host that led to it; perhaps its own */
	const struct symbol *type;
	double weight; /* the requests that it stands for; 0 if it is to be no trace */

	pid_t pid, tid; /* that read it */
	int fd;
	uint64_t goroutine; /* 0 unless in Go */
	int64_t arrived_ns, read_ns;
	int64_t replied_ns; /* last; 0 until then */
	bool has_failed, has_more_to_send;
	bool is_inherited; /* by a child, which may answer it after its parent has let go */

	struct server_thread *holder; /* that works for it now; or NULL */
	int64_t left_ns;              /* when the last one turned away */
	VEC(struct stint) stints;     /* in order of time */
	VEC(struct outcall) calls;
};

typedef VEC(struct served *) served_list;

static inline void served_free(struct served *request)
{
	vec_free(&request->stints);
	vec_free(&request->calls);
	free(request);
}

static inline int64_t served_end_ns(const struct served *request)
{
	return request->replied_ns ?: request->left_ns;
}
