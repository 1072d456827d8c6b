#include "net/tls.h"

#include <sys/socket.h>

static int read_pem(const char *path, struct buffer *out, struct error *err)
{
	gnutls_datum_t content = { 0 };
	if (gnutls_load_file(path, &content) < 0)
		return error_from_errno(err, "cannot read %s", path);
	buffer_append(out, (struct slice){ (const char *)content.data, content.size });
	gnutls_free(content.data);
	return 0;
}

static gnutls_datum_t datum_of(const struct buffer *buffer)
{
	return (gnutls_datum_t){ (unsigned char *)buffer->data, buffer->length };
}

int tls_identity_load(struct tls_identity *identity, const char *certificate_file,
                      const char *key_file, struct error *err)
{
	int rc = read_pem(certificate_file, &identity->certificate, err);
	if (!rc)
		rc = read_pem(key_file, &identity->key, err);
	if (rc)
		return rc;

	gnutls_datum_t certificate = datum_of(&identity->certificate);
	gnutls_datum_t key = datum_of(&identity->key);
	rc = gnutls_certificate_allocate_credentials(&identity->credentials);
	if (!rc)
		rc = gnutls_certificate_set_x509_key_mem(identity->credentials, &certificate, &key,
		                                         GNUTLS_X509_FMT_PEM);
	if (rc < 0)
		return error_set(err, -EINVAL,
		                 "%s and %s are not a PEM certificate and its key: %s",
		                 certificate_file, key_file, gnutls_strerror(rc));
	return 0;
}

void tls_identity_free(struct tls_identity *identity)
{
	if (identity->credentials)
		gnutls_certificate_free_credentials(identity->credentials);
	buffer_free(&identity->certificate);
	buffer_free(&identity->key);
}

static bool should_repeat(ssize_t rc)
{
	return rc == GNUTLS_E_AGAIN || rc == GNUTLS_E_INTERRUPTED;
}

bool channel_open(struct channel *channel, int fd, const struct tls_identity *identity)
{
	*channel = (struct channel){ .fd = fd };
	if (!identity)
		return true;
	gnutls_datum_t protocol = { (unsigned char *)"h2", strlen("h2") };
	if (gnutls_init(&channel->session, GNUTLS_SERVER | GNUTLS_NO_SIGNAL) ||
	    gnutls_priority_set_direct(channel->session, TLS_PRIORITIES, NULL) ||
	    gnutls_credentials_set(channel->session, GNUTLS_CRD_CERTIFICATE,
	                           identity->credentials) ||
	    gnutls_alpn_set_protocols(channel->session, &protocol, 1, 0))
		return false;
	gnutls_transport_set_int(channel->session, fd);
	int rc = GNUTLS_E_AGAIN;
	while (should_repeat(rc))
		rc = gnutls_handshake(channel->session);
	return !rc;
}

void channel_close(struct channel *channel)
{
	if (channel->session)
		gnutls_deinit(channel->session);
}

size_t channel_read(struct channel *channel, void *bytes, size_t size)
{
	ssize_t count = channel->session ? GNUTLS_E_AGAIN : recv(channel->fd, bytes, size, 0);
	while (should_repeat(count))
		count = gnutls_record_recv(channel->session, bytes, size);
	return count < 0 ? 0 : count;
}

bool channel_write(struct channel *channel, struct slice bytes)
{
	while (bytes.length) {
		ssize_t count =
			channel->session
				? gnutls_record_send(channel->session, bytes.data, bytes.length)
				: send(channel->fd, bytes.data, bytes.length, MSG_NOSIGNAL);
		if (count > 0)
			bytes = slice_range(bytes, count, bytes.length);
		else if (!should_repeat(count))
			return false;
	}
	return true;
}
