/* The hooks that notice when a program confines itself. Its filter was not written with the agent's
 * system calls in mind, so the agent makes none until the node has read it. */
#include <linux/seccomp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

#include "runtime/agent/hooks.h"

#define ARGUMENTS_MAX 6

enum confinement {
	CONFINEMENT_NONE,
	CONFINEMENT_FILTER,
	CONFINEMENT_STRICT,
};

/* Libraries test for seccomp with arguments that must fail. */
static enum confinement confinement_by(long number, const long *arguments)
{
	if (number == SYS_prctl && (int)arguments[0] == PR_SET_SECCOMP)
		return arguments[1] == SECCOMP_MODE_STRICT ? CONFINEMENT_STRICT
		                                           : CONFINEMENT_FILTER;
	if (number == SYS_seccomp && (int)arguments[0] == SECCOMP_SET_MODE_STRICT &&
	    !(int)arguments[1])
		return CONFINEMENT_STRICT;
	if (number == SYS_seccomp && (int)arguments[0] == SECCOMP_SET_MODE_FILTER && arguments[2])
		return CONFINEMENT_FILTER;
	return CONFINEMENT_NONE;
}

/* In strict mode even reading the clock is fatal, so the thread stays busy for good. */
static void begin(enum confinement confinement)
{
	if (confinement)
		wire_add(&agent.filters.begun, 1);
	if (confinement == CONFINEMENT_STRICT)
		thread.busy = true;
}

static long end(enum confinement confinement, long result)
{
	if (confinement)
		wire_add(&agent.filters.ended, 1);
	if (confinement == CONFINEMENT_STRICT && result)
		thread_release();
	return result;
}

/* Like the C library, these take as many arguments as there can be. */
static void take_arguments(va_list list, long *out, size_t count)
{
	for (size_t i = 0; i < count; i++)
		out[i] = va_arg(list, long);
}

int hook_prctl(int option, ...)
{
	long all[ARGUMENTS_MAX] = { option };
	va_list list;
	va_start(list, option);
	take_arguments(list, all + 1, 4);
	va_end(list);
	enum confinement confinement = confinement_by(SYS_prctl, all);
	begin(confinement);
	return (int)end(confinement, ORIGINAL(prctl)(option, all[1], all[2], all[3], all[4]));
}

long hook_syscall(long number, ...)
{
	long all[ARGUMENTS_MAX];
	va_list list;
	va_start(list, number);
	take_arguments(list, all, ARGUMENTS_MAX);
	va_end(list);
	enum confinement confinement = confinement_by(number, all);
	begin(confinement);
	return end(confinement,
	           ORIGINAL(syscall)(number, all[0], all[1], all[2], all[3], all[4], all[5]));
}

int hooks_exec_unjoined(const char *path, char *const arguments[], char *const environment[])
{
	static const char prefix[] = WIRE_REGION_VARIABLE "=";
	size_t count = 0;
	while (environment && environment[count])
		count++;
	char **others = __builtin_alloca((count + 1) * sizeof(*others));
	size_t kept = 0;
	for (size_t i = 0; i < count; i++) {
		if (strncmp(environment[i], prefix, strlen(prefix)) != 0)
			others[kept++] = environment[i];
	}
	others[kept] = NULL;
	return ORIGINAL(execve)(path, arguments, others);
}
