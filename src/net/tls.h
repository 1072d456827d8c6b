/* A server's certificate and key, and the byte stream of one connection, with TLS or without. */
#pragma once

#include <gnutls/gnutls.h>

#include "base/buffer.h"
#include "base/error.h"

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

/* Once it is loaded, any thread may use it. */
struct tls_identity {
	struct buffer certificate, key; /* in PEM */
	gnutls_certificate_credentials_t credentials;
};

/* Fills a zeroed identity, which must be freed either way. */
int tls_identity_load(struct tls_identity *identity, const char *certificate_file,
                      const char *key_file, struct error *err);
void tls_identity_free(struct tls_identity *identity);

/* Its calls block. The socket stays the caller's. */
struct channel {
	int fd;
	gnutls_session_t session; /* NULL without TLS */
};

/* With an identity it shakes hands, and offers HTTP/2. It must be closed either way. */
bool channel_open(struct channel *channel, int fd, const struct tls_identity *identity);
void channel_close(struct channel *channel);
size_t channel_read(struct channel *channel, void *bytes, size_t size); /* 0 at any end */
bool channel_write(struct channel *channel, struct slice bytes);
