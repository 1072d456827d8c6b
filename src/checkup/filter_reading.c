#include "checkup/filter_reading.h"

#include <sys/ptrace.h>
#include <unistd.h>

#include "inject/tracee.h"
#include "inject/tracer.h"

#define STOP_ATTEMPTS 5
#define STOP_RETRY_US 2000

struct reading {
	struct target *target;
	pid_t tid;
	filter_list *out;
	struct error *err;
};

static int copy_filters(pid_t tid, filter_list *out)
{
	for (long index = 0;; index++) {
		long length = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, NULL);
		if (length < 0)
			return errno == ENOENT ? 0 : -errno;
		vec_push(out, (struct filter){ NEW(struct sock_filter, length), length });
		if (ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, vec_last(out)->code) < 0)
			return -errno;
	}
}

static int read_as_tracer(void *context)
{
	struct reading *reading = context;
	struct tracee tracee;
	int rc = tracee_stop(&tracee, reading->target, reading->tid, reading->err);
	if (!rc)
		rc = copy_filters(reading->tid, reading->out);
	tracee_release(&tracee);
	return rc == -ESRCH ? 0 : rc;
}

static int read_patiently(struct reading *reading)
{
	for (int attempt = 1;; attempt++) {
		int rc = tracer_run(reading->target, PAUSE_TO_READ_FILTERS, read_as_tracer, reading,
		                    reading->err);
		if (rc != -EAGAIN || attempt == STOP_ATTEMPTS)
			return rc;
		usleep(STOP_RETRY_US);
	}
}

int filters_read(struct target *target, const task_list *threads, filter_list *out,
                 struct error *err)
{
	vec_for_each(thread, threads) {
		struct reading reading = { target, thread->tid, out, err };
		int rc = thread->seccomp_mode ? read_patiently(&reading) : 0;
		if (rc)
			return rc;
	}
	return 0;
}
