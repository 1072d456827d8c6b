/* The hooks on OpenSSL, above which messages are plain text. */
#include "runtime/agent/hooks.h"
#include "runtime/agent/traffic.h"

/* It changes nothing. It is hooked so that the node tells us where it is. */
int hook_SSL_get_fd(const void *ssl)
{
	return ORIGINAL(SSL_get_fd)(ssl);
}

/* -1 if the program moves the ciphertext itself. */
static int socket_of(const void *ssl)
{
	return ssl && agent.originals[WIRE_HOOK_SSL_get_fd] ? ORIGINAL(SSL_get_fd)(ssl) : -1;
}

/* Known before the ciphertext is read, since a connection may be older than the agent. */
static int receiving(const void *ssl)
{
	int fd = socket_of(ssl);
	traffic_encrypted(fd);
	traffic_receiving(fd);
	return fd;
}

static bool sending(int fd, const void *bytes, size_t size)
{
	traffic_encrypted(fd);
	return bytes && size &&
	       traffic_sending(fd, LAYER_TLS, NO_PEER, (struct message){ bytes, size });
}

int hook_SSL_read(void *ssl, void *bytes, int size)
{
	int fd = receiving(ssl);
	int result = ORIGINAL(SSL_read)(ssl, bytes, size);
	if (result > 0)
		traffic_received(fd, LAYER_TLS, (struct message){ bytes, result }, result);
	return result;
}

int hook_SSL_read_ex(void *ssl, void *bytes, size_t size, size_t *received)
{
	int fd = receiving(ssl);
	int result = ORIGINAL(SSL_read_ex)(ssl, bytes, size, received);
	if (result > 0)
		traffic_received(fd, LAYER_TLS, (struct message){ bytes, *received }, *received);
	return result;
}

int hook_SSL_write(void *ssl, const void *bytes, int size)
{
	int fd = socket_of(ssl);
	bool matters = size > 0 && sending(fd, bytes, size);
	int result = ORIGINAL(SSL_write)(ssl, bytes, size);
	if (matters)
		traffic_sent(fd, result, size);
	return result;
}

int hook_SSL_write_ex(void *ssl, const void *bytes, size_t size, size_t *sent)
{
	int fd = socket_of(ssl);
	bool matters = sending(fd, bytes, size);
	int result = ORIGINAL(SSL_write_ex)(ssl, bytes, size, sent);
	if (matters)
		traffic_sent(fd, result > 0 ? (ssize_t)*sent : 0, size);
	return result;
}
