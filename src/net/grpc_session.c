#include "net/grpc_session.h"

#include "net/grpc_call.h"

#define MAX_STREAMS 32
#define WINDOW_BYTES (4 << 20) /* what is in flight waits in the socket, not in our memory */
#define READ_BYTES ((size_t)64 * 1024)

#define UNUSED __attribute__((unused))

struct grpc_session {
	const struct listener_setup *setup;
	struct visitor *visitor;
	struct channel channel;
	nghttp2_session *http2;
	LIST_HEAD(, grpc_call) calls;
	struct buffer output;
};

static bool is_request_head(const nghttp2_frame *frame)
{
	return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static int on_begin_headers(nghttp2_session *http2, const nghttp2_frame *frame, void *context)
{
	struct grpc_session *session = context;
	if (!is_request_head(frame))
		return 0;
	struct grpc_call *call = NEW(struct grpc_call, 1);
	call->session = http2;
	call->stream_id = frame->hd.stream_id;
	exchange_open(&call->exchange, &session->setup->service, session->visitor);
	LIST_INSERT_HEAD(&session->calls, call, entry);
	nghttp2_session_set_stream_user_data(http2, call->stream_id, call);
	return 0;
}

static int on_header(nghttp2_session *http2, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length,
                     uint8_t flags UNUSED, void *context UNUSED)
{
	struct grpc_call *call = nghttp2_session_get_stream_user_data(http2, frame->hd.stream_id);
	if (!call || grpc_call_add_header(call, (struct slice){ (const char *)name, name_length },
	                                  (struct slice){ (const char *)value, value_length }))
		return 0;
	return NGHTTP2_ERR_CALLBACK_FAILURE;
}

static int on_data(nghttp2_session *http2, uint8_t flags UNUSED, int32_t stream_id,
                   const uint8_t *bytes, size_t length, void *context UNUSED)
{
	struct grpc_call *call = nghttp2_session_get_stream_user_data(http2, stream_id);
	if (call)
		grpc_call_append(call, (struct slice){ (const char *)bytes, length });
	return 0;
}

static int on_frame(nghttp2_session *http2, const nghttp2_frame *frame, void *context UNUSED)
{
	struct grpc_call *call = nghttp2_session_get_stream_user_data(http2, frame->hd.stream_id);
	if (!call || (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA))
		return 0;
	if (is_request_head(frame))
		grpc_call_begin(call);
	if (frame->hd.flags & NGHTTP2_FLAG_END_STREAM)
		grpc_call_finish(call);
	return 0;
}

static int on_stream_close(nghttp2_session *http2, int32_t stream_id, uint32_t code UNUSED,
                           void *context UNUSED)
{
	struct grpc_call *call = nghttp2_session_get_stream_user_data(http2, stream_id);
	if (call) {
		LIST_REMOVE(call, entry);
		grpc_call_free(call);
	}
	return 0;
}

static bool start_http2(struct grpc_session *session)
{
	static const nghttp2_settings_entry settings[] = {
		{ NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, MAX_STREAMS },
		{ NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES },
	};
	nghttp2_session_callbacks *callbacks = NULL;
	if (nghttp2_session_callbacks_new(&callbacks))
		return false;
	nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
	nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
	nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
	nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
	nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
	int rc = nghttp2_session_server_new(&session->http2, callbacks, session);
	nghttp2_session_callbacks_del(callbacks);
	return !rc && !nghttp2_submit_settings(session->http2, 0, settings, ARRAY_LEN(settings)) &&
	       !nghttp2_session_set_local_window_size(session->http2, 0, 0, WINDOW_BYTES);
}

static bool send_pending(struct grpc_session *session)
{
	buffer_clear(&session->output);
	const uint8_t *bytes = NULL;
	ssize_t length = 0;
	while ((length = nghttp2_session_mem_send(session->http2, &bytes)) > 0)
		buffer_append(&session->output, (struct slice){ (const char *)bytes, length });
	return channel_write(&session->channel, buffer_slice(&session->output)) && !length;
}

static void converse(struct grpc_session *session)
{
	uint8_t *input = memory_resize(NULL, READ_BYTES, 1);
	while (send_pending(session) && nghttp2_session_want_read(session->http2)) {
		size_t length = channel_read(&session->channel, input, READ_BYTES);
		if (!length || nghttp2_session_mem_recv(session->http2, input, length) < 0)
			break;
	}
	free(input);
}

void grpc_session_run(const struct listener_setup *setup, struct visitor *visitor, int fd)
{
	struct grpc_session session = { .setup = setup, .visitor = visitor };
	if (channel_open(&session.channel, fd, setup->identity) && start_http2(&session))
		converse(&session);

	nghttp2_session_del(session.http2);
	for (struct grpc_call *call = LIST_FIRST(&session.calls), *next; call; call = next) {
		next = LIST_NEXT(call, entry);
		grpc_call_free(call);
	}
	buffer_free(&session.output);
	channel_close(&session.channel);
}
