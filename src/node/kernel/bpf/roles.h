/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* What the system calls of x86-64 mean to a server. */
#pragma once

#include "kernel_types.h"

enum role {
	ROLE_NONE,
	ROLE_RECEIVE,
	ROLE_SEND,
	ROLE_CONNECT,
	ROLE_CLOSE,
	ROLE_ACCEPT,
	ROLE_WAIT,
	ROLE_POLL,
};

/* Their numbers never change. */
enum system_call {
	SYS_read = 0,
	SYS_write = 1,
	SYS_close = 3,
	SYS_poll = 7,
	SYS_readv = 19,
	SYS_writev = 20,
	SYS_select = 23,
	SYS_sendfile = 40,
	SYS_connect = 42,
	SYS_accept = 43,
	SYS_sendto = 44,
	SYS_recvfrom = 45,
	SYS_sendmsg = 46,
	SYS_recvmsg = 47,
	SYS_kill = 62,
	SYS_epoll_wait = 232,
	SYS_tgkill = 234,
	SYS_pselect6 = 270,
	SYS_ppoll = 271,
	SYS_epoll_pwait = 281,
	SYS_accept4 = 288,
	SYS_epoll_pwait2 = 441,
};

static __always_inline enum role role_of(long number, struct pt_regs *registers)
{
	switch (number) {
	case SYS_read:
	case SYS_readv:
		return ROLE_RECEIVE;
	case SYS_recvfrom:
		return registers->r10 & (MSG_PEEK | MSG_ERRQUEUE) ? ROLE_NONE : ROLE_RECEIVE;
	case SYS_recvmsg:
		return registers->dx & (MSG_PEEK | MSG_ERRQUEUE) ? ROLE_NONE : ROLE_RECEIVE;
	case SYS_write:
	case SYS_writev:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendfile:
		return ROLE_SEND;
	case SYS_connect:
		return ROLE_CONNECT;
	case SYS_close:
		return ROLE_CLOSE;
	case SYS_accept:
	case SYS_accept4:
		return ROLE_ACCEPT;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
		return ROLE_WAIT;
	case SYS_poll:
	case SYS_ppoll:
		return (unsigned)registers->si > 1 ? ROLE_POLL : ROLE_NONE;
	case SYS_select:
	case SYS_pselect6:
		return (int)registers->di > 0 ? ROLE_POLL : ROLE_NONE;
	default:
		return ROLE_NONE;
	}
}

#define PARTS_MAX 8 /* of a message, that count for its size */

/* As the program's struct iovec. */
struct part {
	const char *bytes;
	__u64 length;
};

struct payload {
	struct part first;
	__u64 length;
};

static __always_inline struct payload payload_in_parts(const struct part *parts, __u64 count)
{
	struct payload payload = { 0 };
	for (unsigned i = 0; i < PARTS_MAX && i < count; i++) {
		struct part part;
		if (bpf_probe_read_user(&part, sizeof(part), parts + i))
			break;
		payload.first = payload.length ? payload.first : part;
		payload.length += part.length;
	}
	return payload;
}

/* Of a call that receives or sends. */
static __always_inline struct payload payload_of(long number, struct pt_regs *registers)
{
	struct {
		__u64 name, name_length;
		const struct part *parts;
		__u64 part_count;
	} header = { .parts = (void *)registers->si, .part_count = registers->dx };

	if (number == SYS_sendfile)
		return (struct payload){ .length = registers->r10 };
	if (number == SYS_recvmsg || number == SYS_sendmsg)
		bpf_probe_read_user(&header, sizeof(header), header.parts);
	else if (number != SYS_readv && number != SYS_writev)
		return (struct payload){ { (void *)header.parts, header.part_count },
			                 header.part_count };
	return payload_in_parts(header.parts, header.part_count);
}
