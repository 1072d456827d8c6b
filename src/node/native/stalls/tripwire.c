#include "node/native/stalls/tripwire.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

void tripwire_set(struct tripwire *wire, pid_t tid, uint64_t address)
{
	tripwire_clear(wire);
	struct perf_event_attr event = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(event),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	wire->address = address;
	wire->fd = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool tripwire_was_passed(const struct tripwire *wire)
{
	uint64_t count = 0;
	return wire->address && wire->fd >= 0 && read(wire->fd, &count, sizeof(count)) > 0 && count;
}

void tripwire_clear(struct tripwire *wire)
{
	if (wire->address && wire->fd >= 0)
		close(wire->fd);
	*wire = (struct tripwire){ 0 };
}
