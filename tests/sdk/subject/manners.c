/* Scenarios that watch what the library does to the process around it. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

static void use_everything(void)
{
	struct pythia_context context;
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	PYTHIA_SERVER(request, "served", "malformed");
	PYTHIA_SPAN(inner, "inner");
	PYTHIA_STRING(&inner, "string", "text");
	pythia_detach(&context);
	pythia_enter(&context);
	PYTHIA_EVENT(event, "event");
	pythia_leave(&context);
	pythia_traceparent(traceparent);
}

SCENARIO(keep_errno)
{
	errno = EDOM;
	pythia_set_service("renamed");
	use_everything();
	answer("errno %s", errno == EDOM ? "kept" : "changed");
}

/* From here on, the process dies if it does more than read the clock or exit. */
static bool forbid_system_calls(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(steps) / sizeof(steps[0]), steps };
	return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/* Enough requests to fill the ring more than once. */
static int serve_confined(void)
{
	size_t heap_bytes = mallinfo2().uordblks;
	use_everything();
	if (!forbid_system_calls())
		return ENOSYS;
	for (int i = 0; i < 5000; i++)
		use_everything();
	return mallinfo2().uordblks == heap_bytes ? 0 : ENOMEM;
}

SCENARIO(without_system_calls)
{
	pid_t child = fork();
	if (!child)
		syscall(SYS_exit_group, serve_confined());
	int status;
	waitpid(child, &status, 0);
	if (WIFSIGNALED(status))
		answer("made a system call");
	else if (WEXITSTATUS(status))
		answer(WEXITSTATUS(status) == ENOSYS ? "no seccomp" : "allocated");
}

static volatile sig_atomic_t was_interrupted;

static void on_alarm(int signal __attribute__((unused)))
{
	PYTHIA_SPAN(span, "handler");
	was_interrupted = true;
}

/* Each request records spans until a signal handler has recorded one of its own. */
SCENARIO(interrupted)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	for (long left = strtol(argument, NULL, 10); left; left--) {
		usleep(200);
		PYTHIA_SKELETON(request, "request");
		was_interrupted = false;
		setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 10 }, NULL);
		while (!was_interrupted) {
			PYTHIA_SPAN(span, "inner");
		}
	}
}
