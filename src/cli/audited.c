#include "cli/audited.h"

#include <sys/stat.h>

#include "audit/log.h"

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Once it exists, so that any other name for it is found out. */
static int check_not_overwritten(const struct options *options, struct error *err)
{
	const char *log = options->audit_log;
	if (is_same_file(log, options->output) || is_same_file(log, options->save) ||
	    is_same_file(log, options->html))
		return error_set(err, -EINVAL, "the audit log %s would be overwritten by a result",
		                 log);
	return 0;
}

int audited_run(const struct command *command, const struct options *options, struct error *err)
{
	if (!options->audit_log || options->dry_run)
		return command->run(options, err);
	int status = audit_open(options->audit_log, command->name, PYTHIA_VERSION, err);
	status = status ?: check_not_overwritten(options, err);
	status = status ?: command->run(options, err);
	return audit_close(status < 0 ? STATUS_FAILED : status, err) ?: status;
}
