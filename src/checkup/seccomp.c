#include "checkup/seccomp.h"

#include <linux/audit.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checkup/filter_reading.h"
#include "checkup/needed_calls.h"
#include "checkup/program.h"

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

/* What a tracer or a supervisor would say is not known. */
static bool is_allowed(const struct target *target, const filter_list *filters,
                       const struct needed_call *call)
{
	const struct mapped_module *glibc = glibc_of(target);
	struct seccomp_data data = { .nr = call->number,
		                     .arch = AUDIT_ARCH_X86_64,
		                     .instruction_pointer = glibc ? glibc->start : 0 };
	memcpy(data.args, call->arguments, sizeof(data.args));
	uint32_t action = filters_action(filters, &data);
	return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

static void list_forbidden_calls(const struct target *target, const filter_list *filters,
                                 bool has_agent, struct buffer *out)
{
	const struct mapped_module *glibc = glibc_of(target);
	int glibc_minor = glibc ? glibc_minor_version(glibc->module) : 0;
	size_t count = 0;
	for (size_t i = 0; needed_call_at(i); i++) {
		const struct needed_call *call = needed_call_at(i);
		bool is_made = !call->is_for_measuring && !(has_agent && call->is_for_injection) &&
		               glibc_minor >= call->since_glibc_minor;
		if (!is_made || is_allowed(target, filters, call))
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

static bool allows_measuring(const struct target *target, const filter_list *filters)
{
	for (size_t i = 0; needed_call_at(i); i++) {
		const struct needed_call *call = needed_call_at(i);
		if (call->is_for_measuring && !is_allowed(target, filters, call))
			return false;
	}
	return true;
}

static void judge_filters(const struct target *target, const filter_list *filters, bool has_agent,
                          check_list *checks)
{
	struct buffer forbidden = { 0 };
	list_forbidden_calls(target, filters, has_agent, &forbidden);
	if (forbidden.length) {
		struct check *check =
			check_add(checks, "seccomp", CHECK_REFUSED,
		                  "Its seccomp filters do not allow %s.", forbidden.data);
		check_advise(check, "Allow that (under systemd, in SystemCallFilter) and restart "
		                    "it, or give its OpenTelemetry traces to `pythia analyze`.");
	} else if (!allows_measuring(target, filters)) {
		check_add(checks, "seccomp", CHECK_PASSED,
		          "Its seccomp filters allow tracing, but not both getrusage and "
		          "clock_gettime, which measure its threads where eBPF cannot.");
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

static void check_filters(struct target *target, const task_list *threads, bool has_agent,
                          check_list *checks)
{
	struct task_status self;
	task_status_read(getpid(), &self);
	filter_list filters = { 0 };
	struct error err;
	int rc = seccomp_may_read_filters(&self) ? filters_read(target, threads, &filters, &err)
	                                         : -EACCES;

	struct check *check;
	if (!rc) {
		judge_filters(target, &filters, has_agent, checks);
	} else if (rc == -EAGAIN) {
		check = check_add(checks, "seccomp", CHECK_REFUSED,
		                  "Its seccomp filters cannot be read now: %s.", err.message);
		check_advise(check, "Try again in a moment.");
	} else if (has_only_our_filters(target->pid, threads, &self)) {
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
	filters_free(&filters);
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
		check_filters(target, threads, has_agent, checks);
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

	filter_list filters = { 0 };
	int rc = filters_read(target, threads, &filters, &(struct error){ 0 });
	if (rc != -EAGAIN)
		rc = !rc && allows_measuring(target, &filters) ? 0 : -EPERM;
	filters_free(&filters);
	return rc;
}
