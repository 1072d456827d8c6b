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
 * SERVER    is a skeleton span that answers such a call. After its name come the call's
 *           traceparent and, optionally, its baggage header. If the first is NULL or invalid, it
 *           starts a new request.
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
#define PYTHIA_SERVER(span, name, ...)                                                             \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN_SERVER(&(span), name, __VA_ARGS__)
#define PYTHIA_CONSUMER(span, name, ...)                                                           \
	PYTHIA_SCOPED_(span);                                                                      \
	PYTHIA_BEGIN_CONSUMER(&(span), name, __VA_ARGS__)

/* The same, for a `struct pythia_span *` that you end with pythia_end(). */
#define PYTHIA_BEGIN(span, name) PYTHIA_SWITCHED_(span, name, PYTHIA_SITE_SPAN)
#define PYTHIA_BEGIN_SKELETON(span, name) PYTHIA_RECEIVED_(span, name, PYTHIA_SITE_SKELETON, NULL)
#define PYTHIA_BEGIN_CLIENT(span, name) PYTHIA_RECEIVED_(span, name, PYTHIA_SITE_CLIENT, NULL)
#define PYTHIA_BEGIN_SERVER(span, name, ...)                                                       \
	PYTHIA_RECEIVED_(span, name, PYTHIA_SITE_SERVER, __VA_ARGS__)
#define PYTHIA_BEGIN_CONSUMER(span, name, ...)                                                     \
	PYTHIA_RECEIVED_(span, name, PYTHIA_SITE_CONSUMER, __VA_ARGS__)

/* A moment, off until turned on. Declares `struct pythia_span event`, to carry variables. */
#define PYTHIA_EVENT(event, name)                                                                  \
	PYTHIA_SCOPED_(event);                                                                     \
	PYTHIA_SWITCHED_(&(event), name, PYTHIA_SITE_EVENT)

/* Variables of an open span or of an event. The expression is evaluated only if its value is
 * to be recorded, or a query observes it. A string is copied, up to 256 bytes; NULL records
 * nothing. */
#define PYTHIA_INT(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_int, __VA_ARGS__)
#define PYTHIA_DOUBLE(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_double, __VA_ARGS__)
#define PYTHIA_BOOL(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_bool, __VA_ARGS__)
#define PYTHIA_STRING(span, name, ...) PYTHIA_VARIABLE_(span, name, pythia_put_string, __VA_ARGS__)

/* Room for a traceparent header's value and its NUL. */
#define PYTHIA_TRACEPARENT_SIZE 56
/* Room for any baggage header that W3C asks platforms to pass on, and its NUL. */
#define PYTHIA_BAGGAGE_SIZE 8193

/* A place in a request, with its baggage, to carry to another thread. A zeroed context is outside
 * any request. It may be moved by copying, and one thread uses it at a time: make one for each
 * branch. */
struct pythia_context {
	uint64_t opaque[288];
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

/* Baggage is what queries have packed along a request. These two write the value of a W3C baggage
 * header: the members of `others`, which may be NULL and must lie apart from `out`, and Pythia's
 * own if it has one. Like snprintf() they return the length that all would need, and 0 means that
 * no header has to be sent. They write only whole members.
 *
 * The first is for a call, and the second for the reply to `request`. */
PYTHIA_API size_t pythia_baggage(char *out, size_t size, const char *others);
PYTHIA_API size_t pythia_reply_baggage(struct pythia_span *request, char *out, size_t size,
                                       const char *others);
/* Takes in the baggage header of a reply, once. Accepts NULL. */
PYTHIA_API void pythia_join_baggage(const char *header);

/* Names this process's service; call it before the first request, or after fork(). The default is
 * OTEL_SERVICE_NAME, service.name in OTEL_RESOURCE_ATTRIBUTES, or the executable's name. */
PYTHIA_API void pythia_set_service(const char *name);

#ifdef __cplusplus
}
#endif

#endif
