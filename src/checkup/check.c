#include "checkup/check.h"

#include <stdarg.h>
#include <stdio.h>

struct check *check_add(check_list *checks, const char *subject, enum check_outcome outcome,
                        const char *finding, ...)
{
	vec_push(checks, (struct check){ .subject = subject, .outcome = outcome });
	struct check *check = vec_last(checks);

	va_list arguments;
	va_start(arguments, finding);
	vsnprintf(check->finding, sizeof(check->finding), finding, arguments);
	va_end(arguments);
	return check;
}

bool check_leaves_outside(const struct check *check)
{
	static const char *const subjects[] = {
		"ptrace",      "patching", "language",     "libc",
		"file system", "memory",   "shadow stack", "seccomp"
	};
	for (size_t i = 0; i < ARRAY_LEN(subjects); i++) {
		if (strcmp(check->subject, subjects[i]) == 0)
			return check->outcome == CHECK_REFUSED;
	}
	return false;
}

void check_advise(struct check *check, const char *advice, ...)
{
	va_list arguments;
	va_start(arguments, advice);
	vsnprintf(check->advice, sizeof(check->advice), advice, arguments);
	va_end(arguments);
	size_t length = strlen(check->advice);
	if (check_leaves_outside(check))
		snprintf(check->advice + length, sizeof(check->advice) - length,
		         " Or use --no-inject, which diagnoses from the kernel alone.");
}

const struct check *checkup_worst(const check_list *checks)
{
	const struct check *worst = NULL;
	vec_for_each(check, checks) {
		if (check->outcome > (worst ? worst->outcome : CHECK_PASSED))
			worst = check;
	}
	return worst;
}

enum check_outcome checkup_outcome(const check_list *checks)
{
	const struct check *worst = checkup_worst(checks);
	return worst ? worst->outcome : CHECK_PASSED;
}

const char *check_outcome_name(enum check_outcome outcome)
{
	static const char *const names[] = {
		[CHECK_PASSED] = "passed",
		[CHECK_LIMITED] = "limited",
		[CHECK_REFUSED] = "refused",
	};
	return names[outcome];
}

void check_write_json(struct json_writer *json, const struct check *check)
{
	json_write_string(json, "subject", check->subject);
	json_write_string(json, "outcome", check_outcome_name(check->outcome));
	json_write_string(json, "finding", check->finding);
	json_write_string(json, "advice", check->advice[0] ? check->advice : NULL);
}

struct target *check_open_target(pid_t pid, struct module_cache *cache, check_list *checks)
{
	struct target *target = NULL;
	struct error err;
	int rc = target_open(pid, cache, &target, &err);
	if (!rc && target->modules.count && target->modules.items[0].is_program)
		return target;
	if (!rc)
		target_close(target);

	struct check *check =
		check_add(checks, "program", CHECK_REFUSED, "Its code cannot be read: %s.",
	                  rc ? err.message : "its program is not among its mappings");
	check_advise(check, "If it is still running, try sudo, or give its OpenTelemetry traces to "
	                    "`pythia analyze`.");
	return NULL;
}
