/* What node and agent share about probes and hooks. */
#pragma once

#include <stdint.h>

#define WIRE_PROBES 65536

/* What a probe can record of a call. Each is a WIRE_INT record whose `point` is this number. */
enum wire_value {
	WIRE_VALUE_ARGUMENTS = 6, /* the registers, from 0 */
	WIRE_VALUE_RESULT = WIRE_VALUE_ARGUMENTS,
	WIRE_VALUE_CALLEE,       /* its address, for an indirect call */
	WIRE_VALUE_SAMPLE_SHIFT, /* of a request that stands for 2^this */
	WIRE_VALUE_EXCHANGE, /* the same for a call to another host, and for the request that it is
	                        there */
	WIRE_VALUE_REQUEST_BYTES,
	WIRE_VALUE_COUNT,
};

/* Only a probe at a function's entry has a role. */
enum wire_role {
	WIRE_ROLE_NONE,
	WIRE_ROLE_REQUEST, /* each call is a request, and the gate samples those */
	WIRE_ROLE_ENQUEUE, /* it hands the request over, under a key */
	WIRE_ROLE_DEQUEUE, /* it takes up the request with that key */
};

struct wire_probe {
	_Alignas(8) uint8_t gate;
	uint8_t values;    /* a bit for each enum wire_value */
	uint8_t role;      /* enum wire_role */
	uint8_t key;       /* of a queue: enum wire_value */
	uint8_t is_hot;    /* the agent has shut the gate, because the calls came too thick */
	uint8_t is_pinned; /* the engineer has asked for it, and not only a search */
	uint16_t advised;  /* at an entry: its place among the advised functions, plus one; or 0 */
};

/* The functions that the agent stands in front of: X(name). */
/* clang-format off */
#define WIRE_HOOKS(X) \
	X(read) X(readv) X(recv) X(recvfrom) X(recvmsg) \
	X(write) X(writev) X(send) X(sendto) X(sendmsg) X(sendfile) \
	X(accept) X(accept4) X(connect) X(close) X(__close_nocancel) X(dup2) X(dup3) \
	X(epoll_wait) X(epoll_pwait) X(poll) X(ppoll) X(select) X(pselect) \
	X(pthread_create) X(pthread_join) X(fork) X(posix_spawn) X(posix_spawnp) X(execve) X(wait4) \
	X(SSL_read) X(SSL_read_ex) X(SSL_write) X(SSL_write_ex) X(SSL_get_fd) \
	X(prctl) X(syscall)
/* clang-format on */

#define WIRE_HOOK_NUMBER(name) WIRE_HOOK_##name,
enum wire_hook {
	WIRE_HOOKS(WIRE_HOOK_NUMBER) WIRE_HOOK_COUNT
};

/* Spans that the agent makes without a probe. They take the first numbers of probes. */
enum wire_builtin {
	WIRE_BUILTIN_OTHER_REQUESTS,
	WIRE_BUILTIN_THREAD,
	WIRE_BUILTIN_PROCESS,
	WIRE_BUILTIN_QUEUE,
	WIRE_BUILTIN_COUNT,
};
