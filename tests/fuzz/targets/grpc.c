/* What a client sends on a gRPC connection, after the preface and its settings. */
#include "fuzz/target.h"
#include "net/grpc_session.h"

#define OPENING "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
#define BODY_BYTES_MAX 4096

static struct buffer sent;
static size_t sent_offset, piece_bytes, handled_count;

STAND_IN(size_t, channel_read, struct channel *channel UNUSED, void *bytes, size_t size)
{
	size_t count = MIN(MIN(size, piece_bytes), sent.length - sent_offset);
	memcpy(bytes, sent.data + sent_offset, count);
	sent_offset += count;
	return count;
}

STAND_IN(bool, channel_write, struct channel *channel UNUSED, struct slice bytes UNUSED)
{
	return true;
}

static void refuse(void *context UNUSED, const struct http_request *request UNUSED,
                   struct http_response *response, enum http_status status, const char *why)
{
	http_fail(response, status, "%s", why);
}

static size_t screen(void *context, struct http_request *request, struct http_response *response)
{
	if (strcmp(request->method, "POST") == 0)
		return BODY_BYTES_MAX;
	refuse(context, request, response, HTTP_METHOD_NOT_ALLOWED, request->path);
	return 0;
}

static void echo(void *context UNUSED, struct http_request *request, struct http_response *response)
{
	assert(request->body.length <= BODY_BYTES_MAX);
	for (size_t i = 0; i < HTTP_BODY_PADDING; i++)
		assert(!request->body.data[request->body.length + i]);
	buffer_append(&response->body, request->body);
	handled_count++;
}

/* The first byte says how much arrives at a time. */
bool fuzz_grpc(struct slice input)
{
	piece_bytes = fuzz_take(&input, 1) + 1;
	sent_offset = handled_count = 0;
	buffer_append(&sent, (struct slice){ OPENING, sizeof(OPENING) - 1 });
	buffer_append(&sent, input);

	struct listener_setup setup = { .fd = -1,
		                        .traffic = traffic_new(),
		                        .service = { screen, echo, .refuse = refuse } };
	struct visitor *visitor = visitor_enter(setup.traffic, -1);
	grpc_session_run(&setup, visitor, -1);
	visitor_leave(visitor);
	assert(traffic_figures(setup.traffic).held_bytes == 0);
	traffic_free(setup.traffic);
	buffer_free(&sent);
	return handled_count > 0;
}
