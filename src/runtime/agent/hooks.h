/* The functions that stand in front of the C library's and OpenSSL's, once the node has patched
 * their entries. So they see every caller: other libraries, and stdio. Each passes its call on
 * unchanged. */
#pragma once

#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/agent/agent.h"

/* No header that we depend on declares these, and nothing links to them. */
int __close_nocancel(int fd);
int SSL_read(void *ssl, void *bytes, int size);
int SSL_read_ex(void *ssl, void *bytes, size_t size, size_t *received);
int SSL_write(void *ssl, const void *bytes, int size);
int SSL_write_ex(void *ssl, const void *bytes, size_t size, size_t *sent);
int SSL_get_fd(const void *ssl);

#pragma GCC visibility push(hidden)

#define DECLARE_HOOK(name) __typeof__(name) hook_##name;
WIRE_HOOKS(DECLARE_HOOK)

/* NOLINTNEXTLINE(performance-no-int-to-ptr): the node wrote the address */
#define ORIGINAL(name) ((__typeof__(name) *)agent.originals[WIRE_HOOK_##name])

#define NO_PIECE ((struct iovec){ 0 })

/* The first that is not empty. */
static inline struct iovec first_piece(const struct iovec *vector, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (vector[i].iov_len)
			return vector[i];
	}
	return NO_PIECE;
}

void hooks_resume_after_exec(void);
/* execve(), into a program that is to stay away from the node until the node comes to it. */
int hooks_exec_unjoined(const char *path, char *const arguments[], char *const environment[]);

#pragma GCC visibility pop
