#include "base/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPEN_FOLDERS_MAX 4

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int type __attribute__((unused)), struct FTW *walk __attribute__((unused)))
{
	remove(path);
	return 0;
}

__attribute__((noreturn)) static void run_janitor(const char *path, const int lifeline[2])
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	close(lifeline[1]);

	char byte = 0;
	if (read(lifeline[0], &byte, 1) == 0)
		nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
	_exit(0);
}

static int start_janitor(struct scratch *scratch, const char *path, struct error *err)
{
	int lifeline[2];
	if (pipe2(lifeline, O_CLOEXEC) != 0)
		return error_from_errno(err, "cannot make a pipe");
	scratch->janitor = fork();
	if (scratch->janitor == 0)
		run_janitor(path, lifeline);

	int rc = scratch->janitor < 0 ? error_from_errno(err, "cannot start a process") : 0;
	close(lifeline[0]);
	if (rc)
		close(lifeline[1]);
	else
		scratch->lifeline = lifeline[1];
	return rc;
}

static int create(struct scratch *scratch, struct error *err)
{
	const char *parent = getenv("TMPDIR");
	if (!parent || !*parent)
		parent = "/tmp";
	char *path = arena_printf(&scratch->arena, "%s/pythia-XXXXXX", parent);
	if (!mkdtemp(path))
		return error_from_errno(err, "cannot make a folder in %s (TMPDIR)", parent);

	int rc = start_janitor(scratch, path, err);
	if (rc)
		rmdir(path);
	else
		scratch->path = path;
	return rc;
}

int scratch_add_folder(struct scratch *scratch, const char **out_path, struct error *err)
{
	int rc = scratch->path ? 0 : create(scratch, err);
	if (rc)
		return rc;
	*out_path = arena_printf(&scratch->arena, "%s/%zu", scratch->path, scratch->folder_count++);
	return mkdir(*out_path, S_IRWXU) ? error_from_errno(err, "%s", *out_path) : 0;
}

void scratch_remove(struct scratch *scratch)
{
	if (scratch->path) {
		close(scratch->lifeline);
		TEMP_FAILURE_RETRY(waitpid(scratch->janitor, NULL, 0));
	}
	arena_free(&scratch->arena);
	*scratch = (struct scratch){ 0 };
}
