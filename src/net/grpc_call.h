/* One unary gRPC call: a stream of an HTTP/2 session, with gRPC's framing and statuses. */
#pragma once

#include <nghttp2/nghttp2.h>

#include "net/exchange.h"

/* Each message follows a byte that says whether it is compressed, and its length. */
#define GRPC_PREFIX_BYTES 5

struct grpc_call {
	struct exchange exchange;
	nghttp2_session *session;
	int32_t stream_id;
	size_t header_bytes;
	uint8_t prefix[GRPC_PREFIX_BYTES];
	size_t prefix_length;
	bool has_replied;
	struct buffer reply;
	size_t sent_bytes;
	LIST_ENTRY(grpc_call) entry;
};

/* False if the headers are too large. */
bool grpc_call_add_header(struct grpc_call *call, struct slice name, struct slice value);
/* Each of these submits the reply if it is known by then. */
void grpc_call_begin(struct grpc_call *call);
void grpc_call_append(struct grpc_call *call, struct slice bytes);
void grpc_call_finish(struct grpc_call *call);

void grpc_call_free(struct grpc_call *call);
