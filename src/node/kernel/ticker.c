#include "node/kernel/ticker.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

struct bpf_link *ticker_attach(const struct bpf_program *program, int processor, int64_t tick_ns)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(event),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = tick_ns,
		.disabled = true,
		.exclude_idle = true,
	};
	int fd = (int)syscall(SYS_perf_event_open, &event, -1, processor, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);
	if (fd >= 0 && !link) {
		int code = errno;
		close(fd);
		errno = code;
	}
	return link;
}
