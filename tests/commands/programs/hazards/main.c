/* hazards LIBRARY: runs every case. LIBRARY is library/plugin.c, built alike. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hazards.h"

#define CASES_MAX 64

const char *plugin_path;

static void (*cases[CASES_MAX])(void);
static int case_count;
static volatile long zero;

void fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: it is not so that %s\n", file, line, condition);
	_exit(1);
}

void enlist(void (*run)(void))
{
	CHECK(case_count < CASES_MAX);
	cases[case_count++] = run;
}

int landmark(void)
{
	return zero == 0;
}

long opaque(long value)
{
	return value + zero;
}

/* In a process of its own, a case has a ring to itself, and loses no record on a crowded machine.
 */
static void run_apart(void (*run)(void))
{
	pid_t pid = fork();
	if (pid == 0) {
		run();
		_exit(0);
	}
	int status = -1;
	CHECK(pid > 0 && waitpid(pid, &status, 0) == pid && status == 0);
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	plugin_path = argv[1];
	for (int i = 0; i < case_count; i++)
		run_apart(cases[i]);
	fprintf(stderr, "%d cases passed\n", case_count);
}
