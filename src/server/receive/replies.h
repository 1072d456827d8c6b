/* The answers that OTLP prescribes, in the encoding of the request. */
#pragma once

#include "net/http.h"

enum body_encoding {
	ENCODING_OTHER,
	ENCODING_JSON,
	ENCODING_PROTOBUF,
	ENCODING_GRPC
};

enum body_encoding encoding_of(const struct http_request *request);

/* With a notice it is a partial success, which with no rejected span is only a warning. */
void reply_with_success(const struct http_request *request, struct http_response *response,
                        uint64_t rejected_spans, struct slice notice);
void reply_with_failure(const struct http_request *request, struct http_response *response,
                        enum http_status status, const char *why);
