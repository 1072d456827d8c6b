#include "net/grpc_call.h"

#include <endian.h>

#define HEADERS_MAX_BYTES 8192
#define HEADER_OVERHEAD_BYTES 32 /* as HTTP/2 counts */
#define MESSAGE_SHOWN_BYTES 1024
#define MEDIA_GRPC "application/grpc"

enum grpc_status {
	GRPC_INVALID_ARGUMENT = 3,
	GRPC_PERMISSION_DENIED = 7,
	GRPC_RESOURCE_EXHAUSTED = 8, /* with no RetryInfo, so that it is final */
	GRPC_UNIMPLEMENTED = 12,
	GRPC_INTERNAL = 13,
	GRPC_UNAVAILABLE = 14,
	GRPC_UNAUTHENTICATED = 16,
};

static enum grpc_status status_for(enum http_status status)
{
	switch (status) {
	case HTTP_BAD_REQUEST:
		return GRPC_INVALID_ARGUMENT;
	case HTTP_UNAUTHORIZED:
		return GRPC_UNAUTHENTICATED;
	case HTTP_FORBIDDEN:
		return GRPC_PERMISSION_DENIED;
	case HTTP_NOT_FOUND:
	case HTTP_METHOD_NOT_ALLOWED:
	case HTTP_UNSUPPORTED_TYPE:
		return GRPC_UNIMPLEMENTED;
	case HTTP_TOO_LARGE:
		return GRPC_RESOURCE_EXHAUSTED;
	case HTTP_UNAVAILABLE:
		return GRPC_UNAVAILABLE;
	default:
		return GRPC_INTERNAL;
	}
}

static nghttp2_nv header(const char *name, const char *value)
{
	return (nghttp2_nv){ (uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), 0 };
}

static bool is_grpc(const struct grpc_call *call)
{
	struct slice type = http_media_type(&call->exchange.request);
	return slice_is(type, MEDIA_GRPC) || slice_is(type, MEDIA_GRPC "+proto");
}

static ssize_t read_reply(nghttp2_session *session, int32_t stream_id, uint8_t *bytes, size_t size,
                          uint32_t *flags, nghttp2_data_source *source,
                          void *context __attribute__((unused)))
{
	struct grpc_call *call = source->ptr;
	size_t count = MIN(size, call->reply.length - call->sent_bytes);
	memcpy(bytes, call->reply.data + call->sent_bytes, count);
	call->sent_bytes += count;
	if (call->sent_bytes == call->reply.length) {
		*flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
		nghttp2_nv trailer = header("grpc-status", "0");
		nghttp2_submit_trailer(session, stream_id, &trailer, 1);
	}
	return (ssize_t)count;
}

static void reply_with_message(struct grpc_call *call, struct slice message)
{
	uint32_t length = htobe32(message.length);
	buffer_append_char(&call->reply, 0);
	buffer_append(&call->reply, (struct slice){ (const char *)&length, sizeof(length) });
	buffer_append(&call->reply, message);
	nghttp2_nv headers[] = {
		header(":status", "200"),
		header("content-type", MEDIA_GRPC),
		header("grpc-accept-encoding", "gzip,deflate"),
	};
	nghttp2_data_provider provider = { .source.ptr = call, .read_callback = read_reply };
	nghttp2_submit_response(call->session, call->stream_id, headers, ARRAY_LEN(headers),
	                        &provider);
}

static void reply_with_failure(struct grpc_call *call, enum http_status status, struct slice why)
{
	for (size_t i = 0; i < MIN(why.length, MESSAGE_SHOWN_BYTES); i++) {
		uint8_t byte = why.data[i];
		bool is_plain = byte >= ' ' && byte <= '~' && byte != '%';
		buffer_printf(&call->reply, is_plain ? "%c" : "%%%02X", byte);
	}
	struct short_text code = count_text(status_for(status));
	nghttp2_nv headers[] = {
		header(":status", is_grpc(call) ? "200" : "415"),
		header("content-type", MEDIA_GRPC),
		header("grpc-accept-encoding", "gzip,deflate"),
		header("grpc-status", code.text),
		header("grpc-message", buffer_slice(&call->reply).data),
	};
	nghttp2_submit_response(call->session, call->stream_id, headers, ARRAY_LEN(headers), NULL);
}

static void reply_if_answered(struct grpc_call *call)
{
	const struct http_response *response = &call->exchange.response;
	if (!call->exchange.is_answered || call->has_replied)
		return;
	call->has_replied = true;
	if (response->status > HTTP_OK)
		reply_with_failure(call, response->status, buffer_slice(&response->body));
	else
		reply_with_message(call, buffer_slice(&response->body));
}

bool grpc_call_add_header(struct grpc_call *call, struct slice name, struct slice value)
{
	struct http_request *request = &call->exchange.request;
	call->header_bytes += name.length + value.length + HEADER_OVERHEAD_BYTES;
	if (call->header_bytes > HEADERS_MAX_BYTES)
		return false;
	http_request_add(request, &request->headers, name, value);
	return true;
}

void grpc_call_begin(struct grpc_call *call)
{
	struct http_request *request = &call->exchange.request;
	request->method = http_header(request, ":method") ?: "";
	request->path = http_header(request, ":path") ?: "";
	if (is_grpc(call))
		exchange_screen(&call->exchange);
	else
		exchange_refuse(&call->exchange, HTTP_UNSUPPORTED_TYPE,
		                "this port takes only gRPC");
	reply_if_answered(call);
}

static uint32_t message_length(const struct grpc_call *call)
{
	uint32_t length = 0;
	memcpy(&length, call->prefix + 1, sizeof(length));
	return be32toh(length);
}

void grpc_call_append(struct grpc_call *call, struct slice bytes)
{
	size_t count = MIN(bytes.length, GRPC_PREFIX_BYTES - call->prefix_length);
	memcpy(call->prefix + call->prefix_length, bytes.data, count);
	call->prefix_length += count;
	exchange_expect(&call->exchange, message_length(call));
	exchange_append(&call->exchange, slice_range(bytes, count, bytes.length));
	reply_if_answered(call);
}

void grpc_call_finish(struct grpc_call *call)
{
	struct exchange *exchange = &call->exchange;
	bool is_compressed = call->prefix[0];
	const char *encoding = http_header(&exchange->request, "grpc-encoding");
	if (call->prefix_length < GRPC_PREFIX_BYTES ||
	    message_length(call) != exchange->body.length)
		exchange_refuse(exchange, HTTP_BAD_REQUEST, "the call must hold one whole message");
	else if (is_compressed && !encoding)
		exchange_refuse(exchange, HTTP_BAD_REQUEST,
		                "the message is compressed, but there is no grpc-encoding");
	exchange_finish(exchange, is_compressed ? encoding : NULL);
	reply_if_answered(call);
}

void grpc_call_free(struct grpc_call *call)
{
	exchange_close(&call->exchange);
	buffer_free(&call->reply);
	free(call);
}
