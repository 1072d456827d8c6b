#include "assemble/kernel/system_calls.h"

#include <pthread.h>

#include "base/map.h"
#include "base/memory.h"

enum family {
	FAMILY_OTHER,
	FAMILY_READ, /* from a file or a socket, as is the next */
	FAMILY_WRITE,
	FAMILY_SOCKET,
	FAMILY_POLL,
	FAMILY_FILE,
	FAMILY_SYNC,
	FAMILY_LOCK,
	FAMILY_SLEEP,
	FAMILY_COUNT,
};

static const char *const members[FAMILY_COUNT] = {
	[FAMILY_OTHER] = "",
	[FAMILY_READ] = "read readv pread pread64 preadv preadv2 recv recvfrom recvmsg",
	[FAMILY_WRITE] = "write writev pwrite pwrite64 pwritev pwritev2 send sendto sendmsg "
			 "sendfile sendfile64 splice copy_file_range",
	[FAMILY_SOCKET] = "accept accept4 connect recvmmsg sendmmsg shutdown",
	[FAMILY_POLL] = "poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2",
	[FAMILY_FILE] = "open openat openat2 creat close stat lstat fstat newstat newlstat "
			"newfstat newfstatat statx access faccessat faccessat2 getdents getdents64 "
			"readlink readlinkat rename renameat renameat2 unlink unlinkat mkdir "
			"mkdirat rmdir truncate ftruncate fallocate readahead",
	[FAMILY_SYNC] = "fsync fdatasync sync syncfs sync_file_range msync io_getevents "
			"io_pgetevents",
	[FAMILY_LOCK] = "futex futex_wait futex_waitv flock fcntl semop semtimedop wait4 waitid",
	[FAMILY_SLEEP] = "nanosleep clock_nanosleep pause",
};

static const char *const numbered[] = {
#include "system_call_names.inc"
};

static struct map families;
static const struct symbol *names[ARRAY_LEN(numbered)];

static void fill_tables(void)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		for (struct slice rest = slice_of(members[family]); rest.length;)
			map_set(&families, symbol_intern(slice_cut(&rest, ' '))->hash, 0, family);
	}
	for (size_t i = 0; i < ARRAY_LEN(numbered); i++)
		names[i] = numbered[i] ? symbol_of(numbered[i]) : NULL;
}

static void prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, fill_tables);
}

static enum family family_of(const struct symbol *name)
{
	prepare();
	uint32_t family = name ? map_get(&families, name->hash, 0) : MAP_MISSING;
	return family == MAP_MISSING ? FAMILY_OTHER : family;
}

const struct symbol *system_call_name(int64_t number)
{
	prepare();
	return (uint64_t)number < ARRAY_LEN(names) ? names[number] : NULL;
}

enum span_metric system_call_metric(const struct symbol *name)
{
	enum family family = family_of(name);
	if (family == FAMILY_READ)
		return METRIC_BYTES_READ;
	return family == FAMILY_WRITE ? METRIC_BYTES_WRITTEN : METRIC_COUNT;
}

static enum wait_kind wait_ended_by(enum waker waker)
{
	switch (waker) {
	case WAKER_THREAD:
		return WAIT_LOCK;
	case WAKER_TIMER:
		return WAIT_SLEEP;
	case WAKER_NETWORK:
		return WAIT_NETWORK;
	case WAKER_DISK:
		return WAIT_DISK;
	default:
		return WAIT_UNKNOWN;
	}
}

enum wait_kind blockage_wait(struct blockage blockage)
{
	if (blockage.rest == REST_STOPPED || blockage.rest == REST_DEAD)
		return WAIT_UNKNOWN;
	if (blockage.is_in_fault)
		return WAIT_PAGE_FAULT;
	if (blockage.is_in_io_wait || blockage.waker == WAKER_DISK)
		return WAIT_DISK;

	/* A signal ends a wait for a peer, but not one for a file system. */
	bool is_for_file = blockage.rest == REST_UNINTERRUPTIBLE;
	bool has_timed_out = blockage.waker == WAKER_TIMER;
	switch (family_of(blockage.system_call)) {
	case FAMILY_READ:
	case FAMILY_WRITE:
		return is_for_file ? WAIT_DISK : WAIT_NETWORK;
	case FAMILY_SOCKET:
		return WAIT_NETWORK;
	case FAMILY_POLL:
		if (blockage.is_signalled) /* as PostgreSQL's processes hand over a lock */
			return WAIT_LOCK;
		return has_timed_out ? WAIT_SLEEP : WAIT_NETWORK;
	case FAMILY_FILE:
		return is_for_file ? WAIT_DISK : wait_ended_by(blockage.waker);
	case FAMILY_SYNC:
		return WAIT_DISK;
	case FAMILY_LOCK:
		return has_timed_out ? WAIT_SLEEP : WAIT_LOCK;
	case FAMILY_SLEEP:
		return WAIT_SLEEP;
	default:
		return wait_ended_by(blockage.waker);
	}
}
