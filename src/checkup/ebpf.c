#include "checkup/ebpf.h"

#include <linux/bpf.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "checkup/seccomp.h"

#define OLDEST_KERNEL "5.15"               /* with bpf_task_pt_regs() */
#define INITIAL_USER_NAMESPACE 0xeffffffdU /* its inode */
#define WITHOUT                                                                                    \
	"Without them, spans get CPU time, page faults and storage bytes, but not what a thread "  \
	"waited for; and there is no --no-inject."

static int load_empty_program(void)
{
	const struct bpf_insn return_zero[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
		                                { .code = BPF_JMP | BPF_EXIT } };
	union bpf_attr program;
	memset(&program, 0, sizeof(program));
	program.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	program.insns = (uintptr_t)return_zero;
	program.insn_cnt = ARRAY_LEN(return_zero);
	program.license = (uintptr_t) "";
	return syscall(SYS_bpf, BPF_PROG_LOAD, &program, sizeof(program)) < 0 ? errno : 0;
}

static struct ebpf_facts read_untried(const char *release, const struct task_status *self)
{
	struct stat users;
	struct setting lockdown = setting_read("/sys/kernel/security/lockdown");
	return (struct ebpf_facts){
		.release = release,
		.has_btf = access("/sys/kernel/btf/vmlinux", F_OK) == 0,
		.is_capable =
			task_is_capable(self, CAP_SYS_ADMIN) ||
			(task_is_capable(self, CAP_BPF) && task_is_capable(self, CAP_PERFMON)),
		.is_in_user_namespace = stat("/proc/self/ns/user", &users) == 0 &&
		                        users.st_ino != INITIAL_USER_NAMESPACE,
		.is_locked_down = strstr(lockdown.text, "[confidentiality]") != NULL,
	};
}

struct ebpf_facts ebpf_facts_read(const char *release, const struct task_status *self)
{
	struct ebpf_facts facts = read_untried(release, self);
	facts.trial_errno = seccomp_try_in_child(load_empty_program);
	return facts;
}

static void add_obstacle(check_list *checks, const char *obstacle, const char *remedy)
{
	struct check *check = check_add(checks, "eBPF", CHECK_LIMITED,
	                                "Kernel points cannot be used: %s. " WITHOUT, obstacle);
	check_advise(check, "%s", remedy);
}

/* What takes another kernel comes before what sudo would mend. */
void check_ebpf(const struct ebpf_facts *facts, check_list *checks)
{
	if (strverscmp(facts->release, OLDEST_KERNEL) < 0)
		add_obstacle(checks, "the kernel is too old",
		             "Use Linux " OLDEST_KERNEL " or later.");
	else if (!facts->has_btf)
		add_obstacle(
			checks, "there is no BTF at /sys/kernel/btf/vmlinux",
			"Use a kernel with CONFIG_DEBUG_INFO_BTF; in a container, mount /sys.");
	else if (facts->is_locked_down)
		add_obstacle(checks, "the kernel is in lockdown for confidentiality",
		             "Boot with lockdown=integrity.");
	else if (facts->is_in_user_namespace)
		add_obstacle(checks, "capabilities in a user namespace do not count for tracing",
		             "Run Pythia on the host, or in a container that is not rootless.");
	else if (!facts->is_capable)
		add_obstacle(
			checks, "Pythia lacks CAP_BPF or CAP_PERFMON",
			"Use sudo; in a container, --cap-add BPF --cap-add PERFMON. No value of "
			"sysctl kernel.unprivileged_bpf_disabled allows tracing without them.");
	else if (facts->trial_errno == ENOSYS || facts->trial_errno == EINVAL)
		add_obstacle(checks, "the kernel has no tracing programs",
		             "Use a kernel with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS.");
	else if (facts->trial_errno)
		add_obstacle(
			checks, "loading a program was refused despite the capabilities",
			"Allow the bpf system call in Pythia's seccomp filter, and in its SELinux "
			"or AppArmor policy.");
	else
		check_add(checks, "eBPF", CHECK_PASSED,
		          "Kernel points can be used: there is BTF, and a tracing program loads.");
}

void checkup_ebpf_untried(check_list *checks)
{
	struct utsname system;
	uname(&system);
	struct task_status self;
	task_status_read(getpid(), &self);
	struct ebpf_facts facts = read_untried(system.release, &self);
	check_ebpf(&facts, checks);
	if (vec_last(checks)->outcome != CHECK_PASSED)
		return;
	checks->count--;
	check_add(checks, "eBPF", CHECK_PASSED, "There is BTF, and Pythia has the capabilities.");
}
