#include "net/exchange.h"

#define ZLIB_CONST
#include <zlib.h>

/* What a handler makes of a body takes about this many times its size. */
#define WORK_FACTOR 3
#define INFLATE_STEP_BYTES ((size_t)64 * 1024)
#define GZIP_OR_ZLIB (MAX_WBITS + 32)

void exchange_open(struct exchange *exchange, const struct http_service *service,
                   struct visitor *visitor)
{
	*exchange = (struct exchange){ .request.peer = visitor->peer.text, .service = service };
	claim_open(&exchange->claim, visitor);
}

void exchange_close(struct exchange *exchange)
{
	buffer_free(&exchange->body);
	http_request_free(&exchange->request);
	http_response_free(&exchange->response);
	claim_close(&exchange->claim);
}

static void conclude(struct exchange *exchange)
{
	exchange->is_answered = true;
	exchange->request.body = slice_of("");
	buffer_free(&exchange->body);
	claim_release(&exchange->claim);
}

void exchange_refuse(struct exchange *exchange, enum http_status status, const char *format, ...)
{
	if (exchange->is_answered)
		return;
	va_list arguments;
	va_start(arguments, format);
	const char *why = arena_vprintf(&exchange->request.arena, format, arguments);
	va_end(arguments);
	exchange->service->refuse(exchange->service->context, &exchange->request,
	                          &exchange->response, status, why);
	conclude(exchange);
}

void exchange_screen(struct exchange *exchange)
{
	exchange->max_body_bytes = exchange->service->screen(
		exchange->service->context, &exchange->request, &exchange->response);
	exchange->is_answered = !exchange->max_body_bytes;
}

void exchange_expect(struct exchange *exchange, uint64_t body_bytes)
{
	if (body_bytes > exchange->max_body_bytes)
		exchange_refuse(exchange, HTTP_TOO_LARGE,
		                "the body is beyond the limit of %s, compressed or not",
		                bytes_text((double)exchange->max_body_bytes).text);
}

static bool take_room(struct exchange *exchange, size_t bytes)
{
	if (!exchange->is_answered && !claim_grow(&exchange->claim, bytes))
		exchange_refuse(exchange, HTTP_UNAVAILABLE, "the server is overloaded; try again");
	return !exchange->is_answered;
}

void exchange_append(struct exchange *exchange, struct slice bytes)
{
	exchange_expect(exchange, exchange->body.length + bytes.length);
	if (take_room(exchange, bytes.length))
		buffer_append(&exchange->body, bytes);
}

static void decompress(struct exchange *exchange)
{
	struct buffer packed = exchange->body;
	exchange->body = (struct buffer){ 0 };
	char *step = memory_resize(NULL, INFLATE_STEP_BYTES, 1);
	z_stream stream = { .next_in = (const Bytef *)packed.data, .avail_in = packed.length };
	int rc = inflateInit2(&stream, GZIP_OR_ZLIB);
	while (rc == Z_OK && !exchange->is_answered) {
		stream.next_out = (Bytef *)step;
		stream.avail_out = INFLATE_STEP_BYTES;
		rc = inflate(&stream, Z_NO_FLUSH);
		exchange_append(exchange,
		                (struct slice){ step, INFLATE_STEP_BYTES - stream.avail_out });
		if (rc == Z_STREAM_END && stream.avail_in) /* another member follows */
			rc = inflateReset(&stream);
	}
	if (rc != Z_STREAM_END)
		exchange_refuse(exchange, HTTP_BAD_REQUEST, "the body is not valid gzip: %s",
		                stream.msg ? stream.msg : "it is cut off");
	inflateEnd(&stream);
	free(step);
	buffer_free(&packed);
}

static void undo_encoding(struct exchange *exchange, struct slice encoding)
{
	if (slice_is_nocase(encoding, "gzip") || slice_is_nocase(encoding, "deflate"))
		decompress(exchange);
	else if (encoding.length && !slice_is_nocase(encoding, "identity"))
		exchange_refuse(exchange, HTTP_UNSUPPORTED_TYPE,
		                "the encoding %.*s is not supported; use gzip or none",
		                SLICE_ARGS(encoding));
}

void exchange_finish(struct exchange *exchange, const char *encoding)
{
	claim_begin_service(&exchange->claim);
	if (encoding && exchange->body.length)
		undo_encoding(exchange, slice_of(encoding));
	if (take_room(exchange, exchange->body.length * WORK_FACTOR)) {
		memset(buffer_reserve(&exchange->body, HTTP_BODY_PADDING), 0, HTTP_BODY_PADDING);
		exchange->request.body = buffer_slice(&exchange->body);
		exchange->service->handle(exchange->service->context, &exchange->request,
		                          &exchange->response);
		conclude(exchange);
	}
	claim_end_service(&exchange->claim);
}
