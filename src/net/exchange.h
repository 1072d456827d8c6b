/* One request's way through a listener, whatever the protocol: its body is gathered and
 * decompressed within the limits, and handed to the service. One thread uses it. */
#pragma once

#include "net/listener.h"

struct exchange {
	struct http_request request;
	struct http_response response;
	bool is_answered; /* the response is final, and more of the body is thrown away */

	const struct http_service *service;
	struct claim claim;
	struct buffer body;
	size_t max_body_bytes;
};

void exchange_open(struct exchange *exchange, const struct http_service *service,
                   struct visitor *visitor);
void exchange_close(struct exchange *exchange);

/* The steps, in order. Once the request is answered they do nothing. */
void exchange_screen(struct exchange *exchange);
void exchange_expect(struct exchange *exchange, uint64_t body_bytes); /* if that is known */
void exchange_append(struct exchange *exchange, struct slice bytes);
void exchange_finish(struct exchange *exchange, const char *encoding); /* NULL for none */

__attribute__((format(printf, 3, 4))) void
exchange_refuse(struct exchange *exchange, enum http_status status, const char *format, ...);
