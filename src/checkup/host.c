/* What this machine, and our privileges on it, allow. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checkup/access.h"
#include "checkup/ebpf.h"
#include "checkup/seccomp.h"
#include "wire/clock.h"

#define CLOCK_ROUNDS 10
#define CLOCK_READINGS 200

static void check_machine(const struct utsname *system, check_list *checks)
{
	if (strcmp(system->machine, "x86_64") == 0) {
		check_add(checks, "architecture", CHECK_PASSED, "This is x86-64.");
		return;
	}
	struct check *check =
		check_add(checks, "architecture", CHECK_REFUSED,
	                  "This is %s, and probes are for x86-64 alone.", system->machine);
	check_advise(check, ADVICE_SDK);
}

static void check_kernel(const struct utsname *system, check_list *checks)
{
	if (strverscmp(system->release, "5.6") >= 0) {
		check_add(checks, "kernel", CHECK_PASSED, "Linux %s is recent enough.",
		          system->release);
		return;
	}
	struct check *check =
		check_add(checks, "kernel", CHECK_REFUSED,
	                  "Linux %s lacks pidfd_getfd, which attaching needs.", system->release);
	check_advise(check, "Use Linux 5.6 or later, or `pythia analyze` on OpenTelemetry traces.");
}

static void check_ptrace(const struct task_status *self, check_list *checks)
{
	int scope = yama_ptrace_scope();
	struct check *check;
	if (scope == PTRACE_SCOPE_NOBODY) {
		check = check_add(checks, "ptrace", CHECK_REFUSED,
		                  "Yama has turned ptrace off (ptrace_scope is 3).");
		check_advise(check, ADVICE_PTRACE_IS_OFF);
	} else if (task_is_capable(self, CAP_SYS_PTRACE)) {
		check_add(checks, "ptrace", CHECK_PASSED,
		          "With CAP_SYS_PTRACE, Pythia may trace any user's processes.");
	} else if (scope == PTRACE_SCOPE_ADMIN) {
		check = check_add(
			checks, "ptrace", CHECK_REFUSED,
			"Yama allows ptrace only with CAP_SYS_PTRACE (ptrace_scope is 2).");
		check_advise(check, "Run Pythia with sudo.");
	} else if (scope == PTRACE_SCOPE_DESCENDANTS) {
		check = check_add(
			checks, "ptrace", CHECK_LIMITED,
			"Pythia may trace only the programs that it starts (ptrace_scope is 1).");
		check_advise(check,
		             "Use `pythia run` or sudo, or set sysctl kernel.yama.ptrace_scope=0.");
	} else {
		check = check_add(
			checks, "ptrace", CHECK_LIMITED,
			"Without CAP_SYS_PTRACE, Pythia may trace only this user's processes.");
		check_advise(check,
		             "For others, use sudo; in a container, also --cap-add SYS_PTRACE.");
	}
}

static void check_filters_are_readable(const struct task_status *self, check_list *checks)
{
	if (seccomp_may_read_filters(self)) {
		check_add(checks, "seccomp", CHECK_PASSED,
		          "Pythia may read a process's seccomp filters.");
		return;
	}
	struct check *check = check_add(
		checks, "seccomp", CHECK_LIMITED,
		"Pythia cannot read seccomp filters, so it refuses a process that has its own.");
	check_advise(check, ADVICE_READ_FILTERS);
}

/* Writes a byte of a child's code over itself. Being a fork, it has that code where we do. */
static int rewrite_code_of(pid_t child)
{
	int fd = open(proc_path(child, "mem").text, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	off_t address = (off_t)(uintptr_t)rewrite_code_of;
	char byte;
	bool is_written = pread(fd, &byte, 1, address) == 1 && pwrite(fd, &byte, 1, address) == 1;
	int rc = is_written ? 0 : -errno;
	close(fd);
	return rc;
}

static int try_writing_code(void)
{
	int lifeline[2];
	if (pipe2(lifeline, O_CLOEXEC))
		return -errno;
	pid_t child = fork();
	if (child == 0) {
		char byte;
		close(lifeline[1]);
		_exit(read(lifeline[0], &byte, 1) != 0);
	}
	int rc = child < 0 ? -errno : rewrite_code_of(child);
	close(lifeline[0]);
	close(lifeline[1]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return rc;
}

static void check_patching(check_list *checks)
{
	int rc = try_writing_code();
	if (!rc) {
		check_add(checks, "patching", CHECK_PASSED,
		          "Code can be written through /proc/PID/mem.");
		return;
	}
	struct check *check = check_add(
		checks, "patching", CHECK_REFUSED,
		"A child's code cannot be written through /proc/PID/mem: %s.", strerror(-rc));
	check_advise(check, "%s, or use Pythia's SDK.",
	             rc == -EIO ? "Boot with proc_mem.force_override=always" : "Try sudo");
}

/* The best of a few rounds, since the thread can be interrupted. */
static double reading_cost_ns(enum wire_clock clock)
{
	uint64_t best_ns = UINT64_MAX;
	for (int round = 0; round < CLOCK_ROUNDS; round++) {
		uint64_t start_ns = wire_ticks(WIRE_CLOCK_MONOTONIC);
		for (int i = 0; i < CLOCK_READINGS; i++)
			wire_ticks(clock);
		uint64_t elapsed_ns = wire_ticks(WIRE_CLOCK_MONOTONIC) - start_ns;
		best_ns = MIN(best_ns, elapsed_ns);
	}
	return (double)best_ns / CLOCK_READINGS;
}

static void check_clock(check_list *checks)
{
	struct setting source =
		setting_read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
	if (strcmp(source.text, "tsc") == 0) {
		check_add(checks, "clock", CHECK_PASSED,
		          "The clock is the TSC. A reading costs %.0f ns, and a recorded call "
		          "takes two.",
		          reading_cost_ns(WIRE_CLOCK_TSC));
		return;
	}
	struct check *check = check_add(checks, "clock", CHECK_LIMITED,
	                                "The clock is %s, not the TSC. A reading costs %.0f ns, "
	                                "and a recorded call takes two.",
	                                source.text[0] ? source.text : "unknown",
	                                reading_cost_ns(WIRE_CLOCK_MONOTONIC));
	check_advise(check, "Fewer calls fit in the budget. Raise --budget, or boot with "
	                    "clocksource=tsc if the machine's TSC is stable.");
}

void checkup_host(check_list *checks)
{
	struct utsname system;
	uname(&system);
	check_machine(&system, checks);
	check_kernel(&system, checks);

	struct task_status self;
	if (task_status_read(getpid(), &self)) {
		struct check *check =
			check_add(checks, "file system", CHECK_REFUSED,
		                  "There is no /proc that shows Pythia's own process.");
		check_advise(check, "Mount one: mount -t proc proc /proc.");
		return;
	}
	check_ptrace(&self, checks);
	check_filters_are_readable(&self, checks);
	check_patching(checks);
	check_clock(checks);
	struct ebpf_facts ebpf = ebpf_facts_read(system.release, &self);
	check_ebpf(&ebpf, checks);
}
