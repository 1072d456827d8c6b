#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hazards.h"

static char *const exit_with_7[] = { "sh", "-c", "exit 7", NULL };

KEPT static int status_of(pid_t pid)
{
	int status = 0;
	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && WIFEXITED(status));
	return WEXITSTATUS(status);
}

/* It runs on its parent's stack, and never returns. */
KEPT static void become_shell(int unwanted_fd)
{
	close(unwanted_fd);
	execv("/bin/sh", exit_with_7);
	_exit(1);
}

CASE(vfork)
{
	int ends[2];
	char byte = 0;
	CHECK(pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
	pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
	if (pid == 0)
		become_shell(ends[1]); /* NOLINT(clang-analyzer-unix.Vfork) */
	CHECK(status_of(pid) == 7);
	CHECK(read(ends[0], &byte, 1) == 1 && byte == 'x');
}

CASE(posix_spawn)
{
	pid_t pid = 0;
	CHECK(posix_spawnp(&pid, "sh", NULL, NULL, exit_with_7, environ) == 0);
	CHECK(status_of(pid) == 7);
	CHECK(posix_spawn(&pid, "/no/such/program", NULL, NULL, exit_with_7, environ) != 0);
}

/* Both processes return through its probes. */
KEPT static pid_t split(void)
{
	return (pid_t)opaque(fork());
}

CASE(fork)
{
	pid_t pid = split();
	if (pid == 0)
		_exit((int)opaque(9));
	CHECK(status_of(pid) == 9);
}
