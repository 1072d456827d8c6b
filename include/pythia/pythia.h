/* The Pythia SDK: trace points that cost next to nothing until Pythia turns them on.
 *
 *     void handle(const struct request *request)
 *     {
 *             PYTHIA_SERVER(call, "POST /servers", request->traceparent);
 *             PYTHIA_SPAN(wait, "wait for a slot");
 *             PYTHIA_INT(&wait, "queue_length", count_waiters());
 *             ...
 *     }
 *
 * For C11 and C++11, with gcc or clang; link with -lpythia. Names are string literals. The caller
 * owns every struct, and the library keeps no pointer to any. Everything may be used on any thread
 * and in signal handlers; nothing locks, allocates, waits or changes errno. */
#ifndef PYTHIA_PYTHIA_H
#define PYTHIA_PYTHIA_H

#include "site.h"

/* Scoped spans. Each declares `struct pythia_span span`, which ends with the enclosing block.
 *
 * SPAN      is off until Pythia turns it on, and records only within a request.
 * SKELETON  is always on. Outside a request, it starts one.
 * CLIENT    is a skeleton span around a call to another process; see pythia_traceparent().
 * SERVER    is a skeleton span that answers such a call. It continues the request that
 *           `traceparent` names; if that is NULL or invalid, it starts a new one.
 * CONSUMER  is like SERVER, for a message whose sender does not wait. */
#define PYTHIA_SPAN(span, name)                                                                    \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN(&(span), name)
#define PYTHIA_SKELETON(span, name)                                                                \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN_SKELETON(&(span), name)
#define PYTHIA_CLIENT(span, name)                                                                  \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN_CLIENT(&(span), name)
#define PYTHIA_SERVER(span, name, traceparent)                                                     \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN_SERVER(&(span), name, traceparent)
#define PYTHIA_CONSUMER(span, name, traceparent)                                                   \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN_CONSUMER(&(span), name, traceparent)

/* The same, for a `struct pythia_span *` that you end with pythia_end(). */
#define PYTHIA_BEGIN(span, name) PYTHIA_SWITCHED_(span, name, PYTHIA_SITE_SPAN)
#define PYTHIA_BEGIN_SKELETON(span, name) PYTHIA_ALWAYS_(span, name, PYTHIA_SITE_SKELETON, NULL)
#define PYTHIA_BEGIN_CLIENT(span, name) PYTHIA_ALWAYS_(span, name, PYTHIA_SITE_CLIENT, NULL)
#define PYTHIA_BEGIN_SERVER(span, name, traceparent)                                               \
	PYTHIA_ALWAYS_(span, name, PYTHIA_SITE_SERVER, traceparent)
#define PYTHIA_BEGIN_CONSUMER(span, name, traceparent)                                             \
	PYTHIA_ALWAYS_(span, name, PYTHIA_SITE_CONSUMER, traceparent)

/* A moment, off until turned on. Declares `struct pythia_span event`, to carry variables. */
#define PYTHIA_EVENT(event, name)                                                                  \
	struct pythia_span event;                                                                  \
	PYTHIA_SWITCHED_(&(event), name, PYTHIA_SITE_EVENT)

/* Variables of an open span or of an event. The expression is evaluated only if the span is being
 * recorded and the variable is on. A string is copied, up to 256 bytes; NULL records nothing. */
#define PYTHIA_INT(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_int, __VA_ARGS__)
#define PYTHIA_DOUBLE(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_double, __VA_ARGS__)
#define PYTHIA_BOOL(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_bool, __VA_ARGS__)
#define PYTHIA_STRING(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_string, __VA_ARGS__)

/* Room for a traceparent header's value and its NUL. */
#define PYTHIA_TRACEPARENT_SIZE 56

/* A place in a request, to carry to another thread. A zeroed context is outside any request. It may
 * be moved by copying, and one thread uses it at a time: make one for each branch. */
struct pythia_context {
	uint64_t opaque[16];
};

#ifdef __cplusplus
extern "C" {
#endif

/* Ends a span. Ending it again does nothing, so a scoped span may be ended early. */
static inline void pythia_end(struct pythia_span *span)
{
	if (PYTHIA_RARELY_(span->active))
		pythia_span_end(span);
}

/* Marks an open span as failed. */
PYTHIA_API void pythia_fail(struct pythia_span *span);

/* Starts a branch of the current span that it will wait for. Call pythia_join() after the wait. */
PYTHIA_API void pythia_fork(struct pythia_context *branch);
/* Takes back a branch that has finished, and leaves `branch` empty. */
PYTHIA_API void pythia_join(struct pythia_context *branch);
/* Starts a branch that nobody waits for. It is never on the critical path, and needs no join. */
PYTHIA_API void pythia_detach(struct pythia_context *branch);

/* Between these two, the calling thread works in `context`, which must stay in place. Leaving saves
 * the position reached, so an event loop can keep a context per connection and enter it again. */
PYTHIA_API void pythia_enter(struct pythia_context *context);
PYTHIA_API void pythia_leave(struct pythia_context *context);

/* Writes the W3C traceparent to send with a call, usually inside a PYTHIA_CLIENT span. Outside a
 * request it writes "" and returns false. */
PYTHIA_API bool pythia_traceparent(char text[PYTHIA_TRACEPARENT_SIZE]);

/* Names this process's service; call it before the first request, or after fork(). The default is
 * OTEL_SERVICE_NAME, service.name in OTEL_RESOURCE_ATTRIBUTES, or the executable's name. */
PYTHIA_API void pythia_set_service(const char *name);

#ifdef __cplusplus
}
#endif

#endif
