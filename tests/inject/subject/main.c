#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <unistd.h>

#include "subject.h"

#define NOBODY 65534
#define CROWD 200
#define EXEC_DELAY_MAX_US 5000

static bool uses_select;

_Noreturn void harmed(const char *what)
{
	fprintf(stderr, "the subject was harmed: %s (errno %d)\n", what, errno);
	_exit(1);
}

OWN_FRAME void answer(void)
{
	REQUIRE(write(STDOUT_FILENO, ".", 1) == 1);
}

void start_thread(void *(*function)(void *))
{
	pthread_t thread;
	REQUIRE(pthread_create(&thread, NULL, function, NULL) == 0);
	pthread_detach(thread);
}

static OWN_FRAME void require_signal_state(const stack_t *alternate)
{
	stack_t now;
	sigset_t blocked;
	REQUIRE(sigaltstack(NULL, &now) == 0 && now.ss_sp == alternate->ss_sp);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	REQUIRE(sigismember(&blocked, SIGUSR2) && !sigismember(&blocked, SIGUSR1));
}

static OWN_FRAME void obey(char command)
{
	if (command == 'l')
		REQUIRE(dlopen("libm.so.6", RTLD_NOW));
	if (command == 'x') {
		usleep(getpid() % EXEC_DELAY_MAX_US); /* to meet a tracer at any step */
		execl("/proc/self/exe", "subject", "idle", NULL);
	}
	answer();
}

static int select_input(void)
{
	fd_set input = { 0 };
	FD_SET(STDIN_FILENO, &input);
	return select(STDIN_FILENO + 1, &input, NULL, NULL, NULL);
}

OWN_FRAME void serve(void)
{
	static char memory[1 << 16];
	stack_t alternate = { .ss_sp = memory, .ss_size = sizeof(memory) };
	sigaltstack(&alternate, NULL); /* refused while it runs on another */
	sigaltstack(NULL, &alternate);
	sigset_t blocked;
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &blocked, NULL);

	int poller = epoll_create1(EPOLL_CLOEXEC);
	struct epoll_event event = { .events = EPOLLIN };
	epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	answer();
	for (;;) {
		errno = EDOM;
		REQUIRE((uses_select ? select_input() : epoll_wait(poller, &event, 1, -1)) == 1);
		REQUIRE(errno == EDOM);
		require_signal_state(&alternate);
		char command;
		if (read(STDIN_FILENO, &command, 1) != 1)
			_exit(0);
		obey(command);
	}
}

static void scene_other_user(void)
{
	REQUIRE(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
	serve();
}

static void *serve_thread(void *unused)
{
	serve();
	return unused;
}

static void scene_zombie_leader(void)
{
	start_thread(serve_thread);
	pthread_exit(NULL);
}

static void *write_too_much(void *unused)
{
	static char bytes[1 << 20];
	int ends[2];
	REQUIRE(pipe(ends) == 0);
	REQUIRE(write(ends[1], bytes, sizeof(bytes)) == sizeof(bytes));
	return unused;
}

static void scene_blocked_writer(void)
{
	start_thread(write_too_much);
	serve();
}

static void *vfork_for_ever(void *unused)
{
	/* NOLINTBEGIN(clang-analyzer-unix.Vfork): to linger is the point */
	if (vfork() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-unix.Vfork) */
	return unused;
}

static void scene_vfork(void)
{
	start_thread(vfork_for_ever);
	serve();
}

static _Noreturn void *rest(void *unused)
{
	(void)unused;
	for (;;)
		pause();
}

/* The thread that serves is the last that a tracer comes to. */
static void scene_crowd(void)
{
	for (int i = 0; i < CROWD; i++)
		start_thread(rest);
	start_thread(serve_thread);
	rest(NULL);
}

static void on_signal(int number)
{
	(void)number;
}

/* It answers each SIGUSR1, which it knows of only because pause() returns. */
static void scene_pause(void)
{
	signal(SIGUSR1, on_signal);
	for (;;) {
		answer();
		pause();
	}
}

static void on_stray_signal(int number)
{
	(void)number;
	abort();
}

static void scene_catching(void)
{
	signal(SIGURG, on_stray_signal);
	signal(SIGWINCH, on_stray_signal);
	serve();
}

static void scene_sleep(void)
{
	answer();
	harmed(sleep(3600) ? "its sleep was cut short" : "it was forgotten");
}

static int compare_slowly(const void *a, const void *b)
{
	serve();
	return a != b;
}

static void scene_callback(void)
{
	int numbers[2] = { 0 };
	qsort(numbers, 2, sizeof(int), compare_slowly);
}

static void serve_in_handler(int number)
{
	(void)number;
	serve();
}

static void scene_handler(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = serve_in_handler }, NULL);
	raise(SIGALRM);
}

static void serve_on_unblocking(int flags)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = serve_in_handler, .sa_flags = flags },
	          NULL);
	sigset_t alarm;
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarm, NULL);
	raise(SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarm, NULL);
}

/* As a child of PostgreSQL's main process is. */
static void scene_invited_handler(void)
{
	serve_on_unblocking(0);
}

static int invite_from_libc(const void *a, const void *b)
{
	serve_on_unblocking(0);
	return a != b;
}

static void scene_handler_over_callback(void)
{
	int numbers[2] = { 0 };
	qsort(numbers, 2, sizeof(int), invite_from_libc);
}

static void scene_handler_on_own_stack(void)
{
	char memory[1 << 15];
	sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = sizeof(memory) }, NULL);
	serve_on_unblocking(SA_ONSTACK);
}

/* A tracer that dies just after it has stopped a thread leaves epoll_wait() its EINTR. */
static void scene_busy_selecting(void)
{
	uses_select = true;
	scene_busy();
}

static const struct {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "idle", serve },
	{ "spin", scene_spin },
	{ "busy", scene_busy },
	{ "busy-selecting", scene_busy_selecting },
	{ "other-user", scene_other_user },
	{ "zombie-leader", scene_zombie_leader },
	{ "blocked-writer", scene_blocked_writer },
	{ "crowd", scene_crowd },
	{ "vfork", scene_vfork },
	{ "pause", scene_pause },
	{ "catching", scene_catching },
	{ "sleep", scene_sleep },
	{ "callback", scene_callback },
	{ "handler", scene_handler },
	{ "invited-handler", scene_invited_handler },
	{ "handler-over-callback", scene_handler_over_callback },
	{ "handler-on-own-stack", scene_handler_on_own_stack },
};

int main(int count, char **arguments)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_PTRACER, getppid()); /* and its other children, under Yama */
	for (size_t i = 0; count == 2 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (strcmp(arguments[1], scenes[i].name) == 0)
			scenes[i].play();
	}
	return 2;
}
