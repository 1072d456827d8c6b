#include "checkup/needed_calls.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/memory.h"
#include "wire/region.h"

/* Typical values, for filters that look at arguments. */
#define FD 9
#define NO_FD ((uint32_t)-1)
#define HERE ((uint32_t)AT_FDCWD)
#define ADDRESS UINT64_C(0x7f3a5c200000)
#define LENGTH 4096
#define REGION sizeof(struct wire_region)

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define READ_EXECUTE (PROT_READ | PROT_EXEC)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define SEGMENT (MAP_PRIVATE | MAP_FIXED | MAP_DENYWRITE)

#define CALL(name) #name, SYS_##name
#define INJECTION .is_for_injection = true
#define MEASURING .is_for_measuring = true

/* No memory is ever writable and executable at once, and none is made executable later. */
static const struct needed_call calls[] = {
	/* Handing over the descriptors. */
	{ CALL(socketpair), .arguments = { AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ADDRESS },
	  INJECTION },
	{ CALL(recvmsg), .arguments = { FD, ADDRESS, MSG_CMSG_CLOEXEC | MSG_DONTWAIT }, INJECTION },

	/* dlopen. */
	{ CALL(openat), .arguments = { HERE, ADDRESS, O_RDONLY | O_CLOEXEC }, INJECTION },
	{ CALL(read), .arguments = { FD, ADDRESS, LENGTH }, INJECTION },
	{ CALL(pread64), .arguments = { FD, ADDRESS, LENGTH, 64 }, INJECTION },
	{ CALL(mmap), "read-only",
	  .arguments = { 0, LENGTH, PROT_READ, MAP_PRIVATE | MAP_DENYWRITE, FD }, INJECTION },
	{ CALL(mmap), "code from a file",
	  .arguments = { ADDRESS, LENGTH, READ_EXECUTE, SEGMENT, FD, LENGTH }, INJECTION },
	{ CALL(mmap), "data from a file",
	  .arguments = { ADDRESS, LENGTH, READ_WRITE, SEGMENT, FD, LENGTH }, INJECTION },
	{ CALL(mprotect), "read-only", .arguments = { ADDRESS, LENGTH, PROT_READ }, INJECTION },

	/* Joining the region. */
	{ CALL(newfstatat), .arguments = { FD, ADDRESS, ADDRESS, AT_EMPTY_PATH } },
	{ CALL(fstat), .arguments = { FD, ADDRESS }, .since_glibc_minor = 39 },
	{ CALL(mmap), "shared", .arguments = { 0, REGION, PROT_NONE, MAP_SHARED, FD } },
	{ CALL(mmap), "shared, read-write",
	  .arguments = { 0, LENGTH, READ_WRITE, MAP_SHARED, FD } },
	{ CALL(mmap), "read-write", .arguments = { 0, LENGTH, READ_WRITE, ANONYMOUS, NO_FD } },
	{ CALL(mprotect), "read-write", .arguments = { ADDRESS, LENGTH, READ_WRITE } },
	{ CALL(madvise), "MADV_DONTDUMP", .arguments = { ADDRESS, REGION, MADV_DONTDUMP } },
	{ CALL(madvise), "MADV_WIPEONFORK", .arguments = { ADDRESS, LENGTH, MADV_WIPEONFORK } },
	{ CALL(munmap), .arguments = { ADDRESS, LENGTH } },
	{ CALL(close), .arguments = { FD } },
	{ CALL(brk), .arguments = { ADDRESS } },
	{ CALL(futex), "waiting", .arguments = { ADDRESS, FUTEX_WAIT_PRIVATE, 2 } },
	{ CALL(futex), "shared", .arguments = { ADDRESS, FUTEX_WAIT, 0, ADDRESS } },
	{ CALL(futex), "waking", .arguments = { ADDRESS, FUTEX_WAKE_PRIVATE, 1 } },
	{ CALL(getpid), .arguments = { 0 } },
	{ CALL(gettid), .arguments = { 0 } },
	{ CALL(readlink), .arguments = { ADDRESS, ADDRESS, LENGTH } },

	/* Mapping an island, and giving back the borrowed thread. */
	{ CALL(mmap), "anonymous code",
	  .arguments = { ADDRESS, LENGTH, READ_EXECUTE, ANONYMOUS | MAP_FIXED_NOREPLACE, NO_FD } },
	{ CALL(rt_sigreturn), .arguments = { 0 } },

	/* Testing whether a buffer can be read. */
	{ CALL(rt_sigprocmask), .arguments = { UINT32_MAX, ADDRESS, 0, sizeof(uint64_t) } },

	/* Telling connections apart. */
	{ CALL(getsockname), .arguments = { FD, ADDRESS, ADDRESS } },
	{ CALL(getpeername), .arguments = { FD, ADDRESS, ADDRESS } },
	{ CALL(getsockopt), "SO_TYPE", .arguments = { FD, SOL_SOCKET, SO_TYPE, ADDRESS, ADDRESS } },
	{ CALL(getsockopt), "SO_PEERCRED",
	  .arguments = { FD, SOL_SOCKET, SO_PEERCRED, ADDRESS, ADDRESS } },
	{ CALL(getsockopt), "TCP_INFO",
	  .arguments = { FD, IPPROTO_TCP, TCP_INFO, ADDRESS, ADDRESS } },

	/* A thread's own usage. The vDSO leaves this clock to the kernel. */
	{ CALL(getrusage), .arguments = { RUSAGE_THREAD, ADDRESS }, MEASURING },
	{ CALL(clock_gettime), .arguments = { CLOCK_THREAD_CPUTIME_ID, ADDRESS }, MEASURING },
};

const struct needed_call *needed_call_at(size_t index)
{
	return index < ARRAY_LEN(calls) ? &calls[index] : NULL;
}
