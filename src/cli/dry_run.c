#include "cli/dry_run.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/session.h"
#include "oversight/dry_run.h"

/* 0 or an errno. */
static int obstacle_to_writing(const char *path)
{
	struct stat file;
	if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
		return EISDIR;
	if (access(path, W_OK) == 0)
		return 0;
	if (errno != ENOENT)
		return errno;
	char *copy = memory_duplicate(path, strlen(path) + 1, 1);
	int code = access(dirname(copy), W_OK | X_OK) ? errno : 0;
	free(copy);
	return code;
}

static void plan_file(struct dry_run *run, const char *flag, const char *path)
{
	if (path && strcmp(path, "-") != 0)
		vec_push(&run->files,
		         (struct planned_file){ flag, path, obstacle_to_writing(path) });
}

static int write_answer(const struct options *options, const struct dry_run *run, struct error *err)
{
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	(options->json ? dry_run_write_json : dry_run_write_text)(output.stream, run);
	int status = dry_run_verdict(run) == CHECK_REFUSED ? STATUS_FAILED : STATUS_OK;
	return output_close(&output, err) ?: status;
}

int dry_run(const struct options *options, struct error *err)
{
	struct session session;
	struct dry_run run = { .command = options->command };
	plan_file(&run, "--audit-log", options->audit_log);
	plan_file(&run, "--save", options->save);
	plan_file(&run, "--html", options->html);

	int rc = session_prepare(&session, options, err);
	rc = rc ?: rehearse(&session.plane, &run.rehearsal, err);
	rc = rc ?: write_answer(options, &run, err);
	rehearsal_free(&run.rehearsal);
	vec_free(&run.files);
	session_close(&session);
	return rc;
}
