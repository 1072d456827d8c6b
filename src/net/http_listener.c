/* HTTP/1.1, by libmicrohttpd. */
#include <ctype.h>
#include <microhttpd.h>

#include "net/exchange.h"

#define CONNECTION_BUFFER_BYTES ((size_t)64 * 1024) /* which also bounds the headers */
/* A refused body up to this size is read to its end. A client that is cut off while it sends never
 * sees the refusal, and tries again. */
#define DRAINED_MAX_BYTES ((int64_t)1 << 30)
#define RETRY_AFTER_SECONDS "1"

static void on_connection(void *context, struct MHD_Connection *connection, void **visitor,
                          enum MHD_ConnectionNotificationCode code)
{
	const struct listener_setup *setup = context;
	if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
		visitor_leave(*visitor);
		return;
	}
	int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	*visitor = visitor_enter(setup->traffic, fd);
}

static enum MHD_Result add_field(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
	struct http_request *request = context;
	bool is_header = kind == MHD_HEADER_KIND;
	char *copy = http_request_add(request, is_header ? &request->headers : &request->query,
	                              slice_of(name), slice_of(value ? value : ""));
	for (; is_header && *copy; copy++)
		*copy = (char)tolower((unsigned char)*copy);
	return MHD_YES;
}

static enum MHD_Result answer(struct MHD_Connection *connection, struct http_response *response)
{
	struct slice body = buffer_slice(&response->body);
	struct MHD_Response *reply = MHD_create_response_from_buffer(body.length, (void *)body.data,
	                                                             MHD_RESPMEM_PERSISTENT);
	if (!reply)
		return MHD_NO;
	if (response->content_type)
		MHD_add_response_header(reply, "Content-Type", response->content_type);
	if (response->status == HTTP_UNAVAILABLE)
		MHD_add_response_header(reply, "Retry-After", RETRY_AFTER_SECONDS);
	MHD_add_response_header(reply, "X-Content-Type-Options", "nosniff");
	vec_for_each(header, &response->headers.list)
		MHD_add_response_header(reply, header->name, header->value);
	enum MHD_Result result = MHD_queue_response(
		connection, response->status ? response->status : HTTP_OK, reply);
	MHD_destroy_response(reply);
	return result;
}

static enum MHD_Result take_head(struct exchange *exchange, struct MHD_Connection *connection)
{
	struct http_request *request = &exchange->request;
	MHD_get_connection_values(connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND, add_field,
	                          request);
	exchange_screen(exchange);

	const char *length = http_header(request, "content-length");
	int64_t body_bytes = 0;
	if (length && slice_to_int(slice_of(length), &body_bytes))
		exchange_expect(exchange, body_bytes);
	bool is_body_spared = http_header(request, "expect") || body_bytes > DRAINED_MAX_BYTES;
	return exchange->is_answered && is_body_spared ? answer(connection, &exchange->response)
	                                               : MHD_YES;
}

/* Called for the head, for each part of the body, and at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  const char *version __attribute__((unused)), const char *bytes,
                                  size_t *length, void **state)
{
	const struct listener_setup *setup = context;
	struct exchange *exchange = *state;
	if (!exchange) {
		const union MHD_ConnectionInfo *info =
			MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
		*state = exchange = NEW(struct exchange, 1);
		exchange_open(exchange, &setup->service, info->socket_context);
		exchange->request.method = arena_string(&exchange->request.arena, slice_of(method));
		exchange->request.path = arena_string(&exchange->request.arena, slice_of(path));
		return take_head(exchange, connection);
	}
	if (*length) {
		exchange_append(exchange, (struct slice){ bytes, *length });
		*length = 0;
		return MHD_YES;
	}
	exchange_finish(exchange, http_header(&exchange->request, "content-encoding"));
	return answer(connection, &exchange->response);
}

static void on_request_end(void *context __attribute__((unused)),
                           struct MHD_Connection *connection __attribute__((unused)), void **state,
                           enum MHD_RequestTerminationCode code __attribute__((unused)))
{
	if (*state)
		exchange_close(*state);
	free(*state);
	*state = NULL;
}

static int start(const struct listener_setup *setup, void **out, struct error *err)
{
	const struct tls_identity *identity = setup->identity;
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, setup->fd, NULL },
		/* The traffic's limit counts. This one bounds those that are closing. */
		{ MHD_OPTION_CONNECTION_LIMIT, 2 * TRAFFIC_MAX_CONNECTIONS, NULL },
		{ MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BUFFER_BYTES, NULL },
		{ MHD_OPTION_THREAD_STACK_SIZE, LISTENER_STACK_BYTES, NULL },
		{ MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, (void *)setup },
		{ MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_request_end, NULL },
		{ identity ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, 0, TLS_PRIORITIES },
		{ MHD_OPTION_HTTPS_MEM_CERT, 0, identity ? identity->certificate.data : NULL },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, identity ? identity->key.data : NULL },
		{ MHD_OPTION_END, 0, NULL },
	};
	unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
	                 MHD_USE_ITC | (identity ? MHD_USE_TLS : 0);
	*out = MHD_start_daemon(flags, 0, NULL, NULL, on_request, (void *)setup, MHD_OPTION_ARRAY,
	                        options, MHD_OPTION_END);
	return *out ? 0 : error_set(err, -EIO, "libmicrohttpd could not start");
}

static void stop(void *listener)
{
	MHD_quiesce_daemon(listener); /* so that it does not close the socket */
	MHD_stop_daemon(listener);
}

const struct listener_kind http_listener = { start, stop };
