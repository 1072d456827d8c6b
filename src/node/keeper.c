#include "node/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* From fork on, only async-signal-safe calls are made: the node has other threads. */

static void report(int fd, int value)
{
	if (write(fd, &value, sizeof(value)) != sizeof(value))
		_exit(1);
}

/* The node's handlers must not run here. What was ignored stays so, as under nohup; except SIGPIPE,
 * which the node may ignore for its own sake. */
static void reset_signals(void)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (!sigaction(number, NULL, &action) &&
		    (action.sa_handler != SIG_IGN || number == SIGPIPE || number == SIGCHLD))
			signal(number, SIG_DFL);
	}
}

__attribute__((noreturn)) static void become_command(const struct keeper_command *command,
                                                     int failures)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	fcntl(command->inherited_fd, F_SETFD, 0);
	if (command->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvpe(command->argv[0], command->argv, command->environment);
	report(failures, errno);
	_exit(127);
}

/* Returns 0 once the command has been executed, or an errno. */
static int start_command(const struct keeper_command *command, pid_t *pid)
{
	int failures[2];
	if (pipe2(failures, O_CLOEXEC))
		return errno;
	*pid = fork();
	if (*pid < 0)
		return errno;
	if (*pid == 0)
		become_command(command, failures[1]);

	int code;
	close(failures[1]);
	return read(failures[0], &code, sizeof(code)) == sizeof(code) ? code : 0;
}

__attribute__((noreturn)) static void keep(const struct keeper_command *command, pid_t node,
                                           int reports)
{
	prctl(PR_SET_NAME, "pythia-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != node)
		_exit(1);
	reset_signals();

	pid_t command_pid = 0;
	report(reports, start_command(command, &command_pid));
	int status;
	for (pid_t ended; (ended = waitpid(-1, &status, __WALL)) > 0;) {
		if (ended == command_pid) {
			report(reports, status);
			command_pid = 0;
		}
	}
	_exit(0);
}

pid_t keeper_start(const struct keeper_command *command, int *reports)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		return -1;

	/* The keeper keeps every signal blocked, and so outlasts a Ctrl-C. */
	sigset_t all, former;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);
	pid_t node = getpid(), keeper = fork();
	if (keeper == 0)
		keep(command, node, ends[1]);
	pthread_sigmask(SIG_SETMASK, &former, NULL);

	close(ends[1]);
	if (keeper < 0)
		close(ends[0]);
	else
		*reports = ends[0];
	return keeper;
}
