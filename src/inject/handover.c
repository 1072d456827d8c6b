#include "inject/handover.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DESCRIPTOR_BYTES (HANDOVER_COUNT * sizeof(int))
#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

/* A datagram with descriptors and no bytes. */
struct parcel {
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(DESCRIPTOR_BYTES)];
};

_Static_assert(sizeof(struct parcel) <= BORROW_SCRATCH_BYTES, "it lies in the scratch memory");

static int take_descriptor(const struct target *target, int theirs)
{
	int flags = target->living_tid == target->pid ? 0 : PIDFD_THREAD;
	int process = (int)syscall(SYS_pidfd_open, target->living_tid, flags);
	if (process < 0)
		return -errno;
	int ours = (int)syscall(SYS_pidfd_getfd, process, theirs, 0);
	if (ours < 0)
		ours = -errno;
	close(process);
	return ours;
}

static int send_parcel(const struct target *target, int their_socket,
                       const int descriptors[HANDOVER_COUNT])
{
	int socket = take_descriptor(target, their_socket);
	if (socket < 0)
		return socket;
	struct parcel parcel = { .message.msg_controllen = sizeof(parcel.control) };
	parcel.message.msg_control = parcel.control;
	struct cmsghdr *header = (struct cmsghdr *)parcel.control;
	header->cmsg_len = CMSG_LEN(DESCRIPTOR_BYTES);
	header->cmsg_level = SOL_SOCKET;
	header->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(header), descriptors, DESCRIPTOR_BYTES);
	int status = sendmsg(socket, &parcel.message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
	close(socket);
	return status;
}

static int receive_parcel(struct borrowed *thread, int socket, int descriptors[HANDOVER_COUNT])
{
	const struct target *target = thread->tracee.target;
	struct parcel parcel = { .message.msg_controllen = sizeof(parcel.control) };
	uint64_t control = thread->scratch + offsetof(struct parcel, control);
	memcpy(&parcel.message.msg_control, &control, sizeof(control));
	long status = target_write(target, thread->scratch, &parcel, sizeof(parcel));
	if (!status)
		status = borrowed_system_call(
			thread, SYS_recvmsg,
			ARGUMENTS(socket, thread->scratch, MSG_CMSG_CLOEXEC | MSG_DONTWAIT));
	if (!status)
		status = target_read(target, thread->scratch, &parcel, sizeof(parcel));
	if (status)
		return (int)status;
	const struct cmsghdr *header = (const struct cmsghdr *)parcel.control;
	memcpy(descriptors, CMSG_DATA(header), DESCRIPTOR_BYTES);
	if (header->cmsg_len == CMSG_LEN(DESCRIPTOR_BYTES))
		return 0;
	for (size_t i = 0; CMSG_LEN((i + 1) * sizeof(int)) <= header->cmsg_len; i++)
		borrowed_system_call(thread, SYS_close, ARGUMENTS(descriptors[i]));
	return -EMFILE;
}

int handover(struct borrowed *thread, const int ours[HANDOVER_COUNT], int theirs[HANDOVER_COUNT],
             struct error *err)
{
	const struct target *target = thread->tracee.target;
	int pair[2];
	int status = (int)borrowed_system_call(
		thread, SYS_socketpair,
		ARGUMENTS(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, thread->scratch));
	if (!status)
		status = target_read(target, thread->scratch, pair, sizeof(pair));
	if (status)
		return error_set(err, status, "process %d cannot make a socket pair: %s",
		                 target->pid, strerror(-status));
	status = send_parcel(target, pair[0], ours);
	borrowed_system_call(thread, SYS_close, ARGUMENTS(pair[0]));
	if (!status)
		status = receive_parcel(thread, pair[1], theirs);
	borrowed_system_call(thread, SYS_close, ARGUMENTS(pair[1]));
	if (status)
		return error_set(err, status, "cannot pass descriptors to process %d: %s",
		                 target->pid, strerror(-status));
	return 0;
}
