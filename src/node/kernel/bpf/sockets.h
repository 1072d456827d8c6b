/* SPDX-License-Identifier: Apache-2.0 OR MIT OR GPL-2.0-only */

/* For --no-inject: the system calls of followed processes, and what those on sockets carry. Of a
 * request they copy the head, of a reply a few bytes, and of all else nothing. */
#pragma once

#include "descriptors.h"
#include "stacks.h"

/* The system call that the current thread enters or leaves. */
struct call {
	struct tap_processor *processor;
	struct task_struct *task;
	struct pt_regs *registers;
	long number;
	struct tap_socket socket;
};

static __always_inline int send_plain(const struct call *call, enum tap_type type, long amount)
{
	struct tap_message *out =
		begin(call->processor, TAP_SOCKETS, sizeof(*out), type, identify(call->task, true));
	if (!out)
		return 0;
	out->system_call = (__s16)call->number;
	out->amount = amount;
	send(out);
	return 0;
}

/* `room` is a constant. */
static __always_inline int send_traffic(const struct call *call, enum tap_type type, long amount,
                                        struct part head, __u64 room)
{
	struct tap_traffic *out = begin(call->processor, TAP_SOCKETS, sizeof(*out) + room, type,
	                                identify(call->task, true));
	if (!out)
		return 0;
	out->message.system_call = (__s16)call->number;
	out->message.amount = amount;
	out->socket = call->socket;
	out->goroutine = call->registers->r14;
	out->fd = (__s32)call->registers->di;
	__u64 length = head.length;
	asm volatile("" : "+r"(length)); /* or the verifier loses sight of the bound */
	if (length > room)
		length = room;
	out->length = room && !bpf_probe_read_user(out->bytes, length, head.bytes) ? length : 0;
	send(out);
	return 0;
}

static __always_inline bool find_socket(struct call *call, unsigned fd)
{
	call->processor->lookups++;
	describe_socket(call->task, fd, &call->socket);
	return call->socket.kind;
}

static __always_inline void note_serving(const struct call *call, bool owes)
{
	struct thread *thread = thread_of(call->task);
	__u32 *process_serves = has_served(call->task);
	if (!thread || !process_serves)
		return;
	if (!*process_serves)
		*process_serves = true;
	thread->serves = true;
	thread->owes = owes;
	if (owes)
		thread->client_fd = (__s32)call->registers->di + 1;
}

static __always_inline int send_sending(const struct call *call)
{
	struct payload payload = payload_of(call->number, call->registers);
	if (call->socket.kind == TAP_DIALLED) {
		__u32 *process_serves = has_served(call->task);
		if (process_serves && *process_serves)
			copy_stack(call->processor, call->task, TAP_ON_CALLING, false);
		payload.first.length = 0;
	} else {
		note_serving(call, false);
	}
	return send_traffic(call, TAP_SENDING, (long)payload.length, payload.first, TAP_PEEK_BYTES);
}

static __always_inline int send_received(const struct call *call, long length)
{
	struct part head = { 0 };
	if (call->socket.kind != TAP_DIALLED) {
		note_serving(call, true);
		head = payload_of(call->number, call->registers).first;
		head.length = head.length < length ? head.length : length;
	}
	return head.length > TAP_SHORT_HEAD_BYTES
	               ? send_traffic(call, TAP_RECEIVED, length, head, TAP_HEAD_BYTES)
	               : send_traffic(call, TAP_RECEIVED, length, head, TAP_SHORT_HEAD_BYTES);
}

static __always_inline void note_accepted(const struct call *call)
{
	__u32 *process_serves = has_served(call->task);
	if (process_serves && !*process_serves)
		*process_serves = true;
	if (call->socket.kind != TAP_DIALLED || !call->socket.port)
		return;
	__u16 own_port = call->socket.connection >> 16;
	bpf_map_update_elem(&served_ports, &own_port, &(bool){ true }, BPF_ANY);
}

/* False unless the thread is followed. */
static __always_inline bool start_call(struct call *call, struct pt_regs *registers)
{
	call->processor = count_run(TAP_SOCKETS);
	call->task = bpf_get_current_task_btf();
	call->registers = registers;
	return call->processor && is_followed(call->task);
}

/* It comes first, so that no call is seen without its return. */
SEC("tp_btf/sys_exit")
int BPF_PROG(sockets_return, struct pt_regs *registers, long result)
{
	struct call call = { 0 };
	if (!start_call(&call, registers))
		return 0;
	call.number = system_call_in(registers);
	enum role role = role_of(call.number, registers);
	bool has_socket = (role == ROLE_RECEIVE && result > 0) ||
	                  (role == ROLE_ACCEPT && result >= 0) ||
	                  (role == ROLE_CONNECT && (!result || result == -EINPROGRESS));
	if (!has_socket || !find_socket(&call, role == ROLE_ACCEPT ? result : registers->di))
		return send_plain(&call, role == ROLE_WAIT ? TAP_WAITED : TAP_RETURN, result);
	if (role == ROLE_RECEIVE)
		return send_received(&call, result);
	if (role == ROLE_CONNECT)
		return send_traffic(&call, TAP_CONNECTED, result, (struct part){ 0 }, 0);
	note_accepted(&call);
	return send_plain(&call, TAP_RETURN, result);
}

static __always_inline enum tap_type type_of_call(enum role role)
{
	switch (role) {
	case ROLE_RECEIVE:
		return TAP_RECEIVING;
	case ROLE_ACCEPT:
		return TAP_ACCEPTING;
	case ROLE_WAIT:
		return TAP_WAITING;
	case ROLE_POLL:
		return TAP_POLLING;
	default:
		return TAP_CALL;
	}
}

SEC("tp_btf/sys_enter")
int BPF_PROG(sockets_call, struct pt_regs *registers, long number)
{
	struct call call = { .number = number };
	if (!start_call(&call, registers))
		return 0;
	enum role role = role_of(number, registers);
	int fd = (int)registers->di;
	if ((role != ROLE_SEND && role != ROLE_CLOSE) || !find_socket(&call, fd))
		return send_plain(&call, type_of_call(role), role == ROLE_RECEIVE ? fd : 0);
	return role == ROLE_SEND ? send_sending(&call)
	                         : send_traffic(&call, TAP_CLOSING, 0, (struct part){ 0 }, 0);
}
