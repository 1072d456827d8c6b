/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* What kind of socket a descriptor is. It asks the socket itself, so the answer holds for
 * connections that are older than the programs, and across dup() and fork(). */
#pragma once

#include <bpf/bpf_endian.h>

#include "common.h"

/* Those of listeners that have no backlog. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 256);
	__type(key, __u16);
	__type(value, bool);
} served_ports SEC(".maps");

static __always_inline struct socket *socket_at(struct task_struct *task, unsigned fd,
                                                struct tap_socket *out)
{
	struct fdtable *table = task->files->fdt;
	struct file *file;
	if (fd >= table->max_fds || bpf_probe_read_kernel(&file, sizeof(file), table->fd + fd))
		return NULL;
	struct inode *inode = BPF_CORE_READ(file, f_inode);
	if ((BPF_CORE_READ(inode, i_mode) & S_IFMT) != S_IFSOCK)
		return NULL;
	out->inode = BPF_CORE_READ(inode, i_ino);
	return BPF_CORE_READ(file, private_data);
}

static __always_inline void describe_unix(struct unix_sock *own, bool is_datagram,
                                          struct tap_socket *out)
{
	struct unix_sock *peer = (void *)BPF_CORE_READ(own, peer);
	struct unix_address *dialled = BPF_CORE_READ(peer, addr);
	if (dialled) {
		out->kind = TAP_DIALLED;
		out->connection = (__u64)peer;
		__u32 length = BPF_CORE_READ(dialled, len) - sizeof(short);
		__u32 skipped = length > sizeof(out->peer) ? length - sizeof(out->peer) : 0;
		const char *path = (char *)dialled->name + sizeof(short);
		bpf_probe_read_kernel(out->peer, sizeof(out->peer), path + skipped);
		out->path_length = length;
	} else if (BPF_CORE_READ(own, addr)) {
		out->kind = is_datagram ? TAP_DATAGRAM : TAP_ACCEPTED;
		out->connection = (__u64)own;
	}
}

static __always_inline void name_inet_peer(struct sock *sock, unsigned family,
                                           struct tap_socket *out)
{
	if (family == AF_INET6 && bpf_core_field_exists(sock->__sk_common.skc_v6_daddr)) {
		bpf_core_read(out->peer, 16, &sock->__sk_common.skc_v6_daddr);
		return;
	}
	out->peer[10] = out->peer[11] = 0xff;
	bpf_core_read(&out->peer[12], sizeof(__u32), &sock->__sk_common.skc_daddr);
}

static __always_inline void describe_inet(struct sock *sock, unsigned family, bool is_datagram,
                                          struct tap_socket *out)
{
	__u16 own_port = BPF_CORE_READ(sock, __sk_common.skc_num);
	__u16 far_port = bpf_ntohs(BPF_CORE_READ(sock, __sk_common.skc_dport));
	out->port = own_port;
	if (is_datagram && !far_port) {
		out->kind = TAP_DATAGRAM;
		return;
	}
	/* A connection inherits its listener's backlog. */
	if (!is_datagram && (BPF_CORE_READ(sock, sk_max_ack_backlog) ||
	                     bpf_map_lookup_elem(&served_ports, &own_port))) {
		__u64 client = BPF_CORE_READ(sock, __sk_common.skc_daddr);
		struct inet_connection_sock *stream = (void *)sock;
		out->kind = TAP_ACCEPTED;
		out->connection = client << 32 | (__u64)far_port << 16 | own_port;
		out->queued_jiffies = bpf_jiffies64() - BPF_CORE_READ(stream, icsk_ack.lrcvtime);
		return;
	}
	__u64 client = BPF_CORE_READ(sock, __sk_common.skc_rcv_saddr);
	out->kind = TAP_DIALLED;
	out->port = far_port;
	out->connection = client << 32 | (__u64)own_port << 16 | far_port;
	name_inet_peer(sock, family, out);
}

/* `out` is zeroed, and stays without a kind for a file, a pipe or a pair of sockets. */
static __always_inline void describe_socket(struct task_struct *task, unsigned fd,
                                            struct tap_socket *out)
{
	struct socket *socket = socket_at(task, fd, out);
	if (!socket)
		return;
	struct sock *sock = BPF_CORE_READ(socket, sk);
	bool is_datagram = BPF_CORE_READ(socket, type) == SOCK_DGRAM;
	unsigned family = BPF_CORE_READ(sock, __sk_common.skc_family);
	if (family == AF_INET || family == AF_INET6)
		describe_inet(sock, family, is_datagram, out);
	else if (family == AF_UNIX && bpf_core_type_exists(struct unix_sock))
		describe_unix((void *)sock, is_datagram, out);
}
