#include "checkup/seccomp.h"

#include <linux/audit.h>
#include <linux/capability.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checkup/filter.h"
#include "checkup/needed_calls.h"
#include "checkup/program.h"
#include "inject/tracee.h"
#include "inject/tracer.h"

#define STOP_ATTEMPTS 5
#define STOP_RETRY_US 2000
#define NAMED_CALLS_MAX 5

bool seccomp_may_read_filters(const struct task_status *self)
{
	return task_is_capable(self, CAP_SYS_ADMIN) && self->seccomp_mode == SECCOMP_MODE_DISABLED;
}

int seccomp_try_in_child(int (*trial)(void))
{
	pid_t child = fork();
	if (child == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		_exit(trial());
	}
	int status;
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

struct reading {
	struct target *target;
	const task_list *threads;
	pid_t tid;           /* whose turn it is */
	filter_list filters; /* of all threads, since any of them may make any of our calls */
	struct error err;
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
	int rc = tracee_stop(&tracee, reading->target, reading->tid, &reading->err);
	if (!rc)
		rc = copy_filters(reading->tid, &reading->filters);
	tracee_release(&tracee);
	return rc == -ESRCH ? 0 : rc;
}

static int read_patiently(struct reading *reading, pid_t tid)
{
	reading->tid = tid;
	for (int attempt = 1;; attempt++) {
		int rc = tracer_run(reading->target, PAUSE_TO_READ_FILTERS, read_as_tracer, reading,
		                    &reading->err);
		if (rc != -EAGAIN || attempt == STOP_ATTEMPTS)
			return rc;
		usleep(STOP_RETRY_US);
	}
}

static int read_filters(struct reading *reading)
{
	vec_for_each(thread, reading->threads) {
		int rc = thread->seccomp_mode ? read_patiently(reading, thread->tid) : 0;
		if (rc)
			return rc;
	}
	return 0;
}

/* `address` is where the call comes from. What a tracer or a supervisor would say is not known. */
static bool is_allowed(const filter_list *filters, const struct needed_call *call, uint64_t address)
{
	struct seccomp_data data = { .nr = call->number,
		                     .arch = AUDIT_ARCH_X86_64,
		                     .instruction_pointer = address };
	memcpy(data.args, call->arguments, sizeof(data.args));
	uint32_t action = filters_action(filters, &data);
	return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

static void list_forbidden_calls(const struct reading *reading, bool has_agent, struct buffer *out)
{
	const struct mapped_module *glibc = glibc_of(reading->target);
	int glibc_minor = glibc ? glibc_minor_version(glibc->module) : 0;
	size_t count = 0;
	for (size_t i = 0; needed_call_at(i); i++) {
		const struct needed_call *call = needed_call_at(i);
		bool is_made = !call->is_for_measuring && !(has_agent && call->is_for_injection) &&
		               glibc_minor >= call->since_glibc_minor;
		if (!is_made || is_allowed(&reading->filters, call, glibc ? glibc->start : 0))
			continue;
		if (++count > NAMED_CALLS_MAX)
			continue;
		buffer_printf(out, "%s%s", count > 1 ? ", " : "", call->name);
		if (call->variant)
			buffer_printf(out, " (%s)", call->variant);
	}
	if (count > NAMED_CALLS_MAX)
		buffer_printf(out, " and %zu more", count - NAMED_CALLS_MAX);
}

static bool allows_measuring(const struct reading *reading)
{
	const struct mapped_module *glibc = glibc_of(reading->target);
	for (size_t i = 0; needed_call_at(i); i++) {
		const struct needed_call *call = needed_call_at(i);
		if (call->is_for_measuring &&
		    !is_allowed(&reading->filters, call, glibc ? glibc->start : 0))
			return false;
	}
	return true;
}

static void judge_filters(const struct reading *reading, bool has_agent, check_list *checks)
{
	struct buffer forbidden = { 0 };
	list_forbidden_calls(reading, has_agent, &forbidden);
	if (forbidden.length) {
		struct check *check =
			check_add(checks, "seccomp", CHECK_REFUSED,
		                  "Its seccomp filters do not allow %s.", forbidden.data);
		check_advise(check, "Allow that (under systemd, in SystemCallFilter) and restart "
		                    "it, or give its OpenTelemetry traces to `pythia analyze`.");
	} else if (!allows_measuring(reading)) {
		check_add(checks, "seccomp", CHECK_PASSED,
		          "Its seccomp filters allow tracing, but not both getrusage and "
		          "clock_gettime, "
		          "which measure its threads where eBPF cannot.");
	} else {
		check_add(checks, "seccomp", CHECK_PASSED,
		          "Its seccomp filters allow every system call that Pythia needs.");
	}
	buffer_free(&forbidden);
}

static bool has_only_our_filters(pid_t pid, const task_list *threads,
                                 const struct task_status *self)
{
	vec_for_each(thread, threads) {
		if (thread->seccomp_mode && thread->seccomp_filters != self->seccomp_filters)
			return false;
	}
	return self->seccomp_filters > 0 && proc_is_shared(pid, "ns/mnt");
}

static void check_filters(struct reading *reading, bool has_agent, check_list *checks)
{
	struct task_status self;
	task_status_read(getpid(), &self);
	int rc = seccomp_may_read_filters(&self) ? read_filters(reading) : -EACCES;

	struct check *check;
	if (!rc) {
		judge_filters(reading, has_agent, checks);
	} else if (rc == -EAGAIN) {
		check = check_add(checks, "seccomp", CHECK_REFUSED,
		                  "Its seccomp filters cannot be read now: %s.",
		                  reading->err.message);
		check_advise(check, "Try again in a moment.");
	} else if (has_only_our_filters(reading->target->pid, reading->threads, &self)) {
		check_add(checks, "seccomp", CHECK_PASSED,
		          "It seems to have only its container's seccomp filters, which Pythia "
		          "shares.");
	} else {
		check = check_add(checks, "seccomp", CHECK_REFUSED,
		                  "It has a seccomp filter that Pythia cannot read (%s), and that "
		                  "might kill it.",
		                  strerror(-rc));
		check_advise(check, ADVICE_READ_FILTERS);
	}
}

static bool any_is_in_mode(const task_list *threads, int mode)
{
	vec_for_each(thread, threads) {
		if (thread->seccomp_mode == mode)
			return true;
	}
	return false;
}

void check_seccomp(struct target *target, const task_list *threads, bool has_agent,
                   check_list *checks)
{
	if (any_is_in_mode(threads, SECCOMP_MODE_STRICT)) {
		struct check *check = check_add(
			checks, "seccomp", CHECK_REFUSED,
			"It is in seccomp's strict mode, where almost any system call kills it.");
		check_advise(check, "Run it without that mode, or trace its callers.");
	} else if (any_is_in_mode(threads, SECCOMP_MODE_FILTER)) {
		struct reading reading = { .target = target, .threads = threads };
		check_filters(&reading, has_agent, checks);
		filters_free(&reading.filters);
	} else {
		check_add(checks, "seccomp", CHECK_PASSED, "It has no seccomp filter.");
	}
}

void check_seccomp_unstopped(struct target *target, const task_list *threads, check_list *checks)
{
	struct task_status self;
	task_status_read(getpid(), &self);
	if (any_is_in_mode(threads, SECCOMP_MODE_STRICT) ||
	    !any_is_in_mode(threads, SECCOMP_MODE_FILTER) || !seccomp_may_read_filters(&self)) {
		check_seccomp(target, threads, false, checks);
		return;
	}
	struct check *check =
		check_add(checks, "seccomp", CHECK_LIMITED,
	                  "It has seccomp filters, which can be read only from a "
	                  "stopped thread. It is refused if they forbid what Pythia needs.");
	check_advise(check, "`pythia doctor %d` stops each thread for a moment, and tells.",
	             target->pid);
}

int seccomp_check_measuring(struct target *target, const task_list *threads)
{
	if (any_is_in_mode(threads, SECCOMP_MODE_STRICT))
		return -EPERM;
	if (!any_is_in_mode(threads, SECCOMP_MODE_FILTER))
		return 0;

	struct task_status self;
	task_status_read(getpid(), &self);
	if (!seccomp_may_read_filters(&self))
		return has_only_our_filters(target->pid, threads, &self) ? 0 : -EPERM;

	struct reading reading = { .target = target, .threads = threads };
	int rc = read_filters(&reading);
	if (rc != -EAGAIN)
		rc = !rc && allows_measuring(&reading) ? 0 : -EPERM;
	filters_free(&reading.filters);
	return rc;
}
