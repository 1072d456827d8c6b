/* patient [CONDITION [COMMAND...]]
 *
 * Brings a condition upon itself, then runs the command if there is one. Otherwise it says "ready"
 * and waits for its input to end. It fails if that wait is interrupted. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define READY "ready\n"

#ifdef GO_SECTION
__attribute__((used, section(".go.buildinfo"))) static const char build_info[] =
	"\xff Go buildinf:";
#endif

#ifdef GO_NOTE
__asm__(".pushsection .note.go.buildid, \"a\", @note\n"
        ".balign 4\n"
        ".long 4, 4, 4\n"
        ".ascii \"Go\\0\\0abcd\"\n"
        ".popsection");
#endif

static void require(int holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	exit(1);
}

static void say_ready(void)
{
	require(write(STDOUT_FILENO, READY, strlen(READY)) > 0, "write");
}

/* Any stop makes epoll_wait() fail with EINTR, unless the tracer repairs that. */
static void wait_for_end(void)
{
	int poller = epoll_create1(0);
	struct epoll_event event = { .events = EPOLLIN };
	require(epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0, "epoll_ctl");
	say_ready();
	require(epoll_wait(poller, &event, 1, -1) == 1, "epoll_wait");
	exit(0);
}

/* Takes `action` on a call whose third argument has exactly this value. */
static void load_filter(int call, unsigned third_argument, unsigned action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, third_argument, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_LEN(code), code };
	require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "no_new_privs");
	require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0, "seccomp");
}

static void filter_harmlessly(void)
{
	load_filter(SYS_madvise, MADV_WIPEONFORK, SECCOMP_RET_LOG);
}

static void forbid_code(void)
{
	load_filter(SYS_mmap, PROT_READ | PROT_EXEC, SECCOMP_RET_ERRNO | EPERM);
}

static void forbid_socketpair(void)
{
	load_filter(SYS_socketpair, 0, SECCOMP_RET_KILL_PROCESS);
}

static void be_strict(void)
{
	char byte;
	require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0, "seccomp");
	say_ready();
	syscall(SYS_exit, read(STDIN_FILENO, &byte, 1) != 0);
}

static void *wait_filtered(void *unused)
{
	forbid_code();
	wait_for_end();
	return unused;
}

static void filter_one_thread(void)
{
	pthread_t thread;
	require(pthread_create(&thread, NULL, wait_filtered, NULL) == 0, "pthread_create");
	pthread_join(thread, NULL);
}

static void hide(void)
{
	require(prctl(PR_SET_DUMPABLE, 0) == 0, "prctl");
}

static void be_traced(void)
{
	require(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0, "ptrace");
}

static void lock_memory(void)
{
	require(mlockall(MCL_CURRENT | MCL_FUTURE) == 0, "mlockall");
}

static void change_root(void)
{
	require(chroot(".") == 0, "chroot");
}

/* As PCRE's compiler does. */
static void map_code(void)
{
	int protection = PROT_READ | PROT_WRITE | PROT_EXEC;
	require(mmap(NULL, 65536, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED,
	        "mmap");
}

static void take_odd_name(void)
{
	require(prctl(PR_SET_NAME, "\x1b[2J\xff") == 0, "prctl");
}

static const struct {
	const char *name;
	void (*bring_about)(void);
} conditions[] = {
	{ "harmless-filter", filter_harmlessly },
	{ "no-new-code", forbid_code },
	{ "no-socketpair", forbid_socketpair },
	{ "strict", be_strict },
	{ "filtered-thread", filter_one_thread },
	{ "not-dumpable", hide },
	{ "traced", be_traced },
	{ "locked", lock_memory },
	{ "chroot", change_root },
	{ "code-pages", map_code },
	{ "odd-name", take_odd_name },
};

static void bring_about(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(conditions); i++) {
		if (strcmp(name, conditions[i].name) == 0) {
			conditions[i].bring_about();
			return;
		}
	}
	fprintf(stderr, "patient: no such condition: %s\n", name);
	exit(2);
}

int main(int argc, char **argv)
{
	/* Under Yama, this lets a sibling trace it. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (argc > 1)
		bring_about(argv[1]);
	if (argc > 2)
		require(execvp(argv[2], argv + 2) == 0, argv[2]);
	wait_for_end();
}
