#include "server/receive/replies.h"

#include <inttypes.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/writers/proto_writer.h"

enum {
	FIELD_PARTIAL_SUCCESS = 1,
	FIELD_REJECTED_SPANS = 1,
	FIELD_MESSAGE = 2, /* of a partial success, and of google.rpc.Status */
};

enum body_encoding encoding_of(const struct http_request *request)
{
	struct slice type = http_media_type(request);
	if (slice_is_nocase(type, MEDIA_JSON))
		return ENCODING_JSON;
	if (slice_is_nocase(type, MEDIA_PROTOBUF) || slice_is_nocase(type, "application/protobuf"))
		return ENCODING_PROTOBUF;
	return slice_starts_with(type, "application/grpc") ? ENCODING_GRPC : ENCODING_OTHER;
}

static void put_message(struct buffer *out, struct slice text)
{
	size_t start = proto_open(out, FIELD_MESSAGE);
	utf8_repair(out, text);
	proto_close(out, start);
}

static void write_json_success(FILE *out, uint64_t rejected_spans, struct slice notice)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	if (notice.length) {
		struct short_text count;
		snprintf(count.text, sizeof(count.text), "%" PRIu64, rejected_spans);
		json_write_object(&json, "partialSuccess");
		json_write_string(&json, "rejectedSpans", count.text);
		json_write_slice(&json, "errorMessage", notice);
		json_write_object_end(&json);
	}
	json_write_object_end(&json);
}

void reply_with_success(const struct http_request *request, struct http_response *response,
                        uint64_t rejected_spans, struct slice notice)
{
	if (encoding_of(request) == ENCODING_JSON) {
		FILE *out = http_respond(response, HTTP_OK, MEDIA_JSON);
		write_json_success(out, rejected_spans, notice);
		fclose(out);
		return;
	}
	response->content_type = MEDIA_PROTOBUF;
	if (notice.length) {
		size_t start = proto_open(&response->body, FIELD_PARTIAL_SUCCESS);
		proto_put_varint(&response->body, FIELD_REJECTED_SPANS, rejected_spans);
		put_message(&response->body, notice);
		proto_close(&response->body, start);
	}
}

void reply_with_failure(const struct http_request *request, struct http_response *response,
                        enum http_status status, const char *why)
{
	enum body_encoding encoding = encoding_of(request);
	response->status = status;
	if (encoding == ENCODING_GRPC) {
		buffer_append(&response->body, slice_of(why));
	} else if (encoding == ENCODING_PROTOBUF) {
		response->content_type = MEDIA_PROTOBUF;
		put_message(&response->body, slice_of(why));
	} else {
		struct json_writer json = { .out = http_respond(response, status, MEDIA_JSON) };
		json_write_object(&json, NULL);
		json_write_string(&json, "message", why);
		json_write_object_end(&json);
		fclose(json.out);
	}
}
