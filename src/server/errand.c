#include "server/errand.h"

#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define STREAM_COUNT 3 /* standard input, output and error */
#define PATIENCE_S 120
#define POLL_NS (10 * NS_PER_MS)
#define MEMORY_MAX_BYTES (UINT64_C(4) << 30)
#define FILE_MAX_BYTES (UINT64_C(1) << 30)
#define ANSWER_MAX_BYTES (64 << 20)

static int open_streams(int *streams, struct slice input, struct error *err)
{
	for (int i = 0; i < STREAM_COUNT; i++) {
		streams[i] = memfd_create("errand", MFD_CLOEXEC);
		if (streams[i] < 0)
			return error_from_errno(err, "cannot make a file in memory");
	}
	if (pwrite(streams[STDIN_FILENO], input.data, input.length, 0) != (ssize_t)input.length)
		return error_set(err, -ENOMEM, "there is no room for the file");
	return 0;
}

static int spawn(char *const *arguments, const int *streams, pid_t *out, struct error *err)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < STREAM_COUNT; i++)
		posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	posix_spawn_file_actions_addclosefrom_np(&actions, STREAM_COUNT);
	errno = posix_spawn(out, "/proc/self/exe", &actions, NULL, arguments, environ);
	int rc = errno ? error_from_errno(err, "cannot start a process for the file") : 0;
	posix_spawn_file_actions_destroy(&actions);
	return rc;
}

static void confine(pid_t pid)
{
	prlimit(pid, RLIMIT_CORE, &(struct rlimit){ 0 }, NULL);
	prlimit(pid, RLIMIT_FSIZE, &(struct rlimit){ FILE_MAX_BYTES, FILE_MAX_BYTES }, NULL);
#ifndef __SANITIZE_ADDRESS__ /* which maps terabytes */
	prlimit(pid, RLIMIT_DATA, &(struct rlimit){ MEMORY_MAX_BYTES, MEMORY_MAX_BYTES }, NULL);
#endif
}

static int await(pid_t pid, struct server *server, int *out_status, struct error *err)
{
	int64_t deadline_ns = monotonic_ns() + PATIENCE_S * NS_PER_S;
	int status = 0;
	pid_t ended;
	while (!(ended = waitpid(pid, &status, WNOHANG))) {
		if (server_wait(server, POLL_NS) && monotonic_ns() < deadline_ns)
			continue;
		kill(pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
		return error_set(err, -ETIMEDOUT, "it was not done within %d s", PATIENCE_S);
	}
	if (ended < 0)
		return error_from_errno(err, "cannot wait for the file's process");
	if (WIFSIGNALED(status))
		return error_set(err, -EIO, "its process died: %s", strsignal(WTERMSIG(status)));
	*out_status = WEXITSTATUS(status);
	return 0;
}

static int collect(int stream, struct buffer *out, struct error *err)
{
	struct stat status;
	if (fstat(stream, &status) || status.st_size > ANSWER_MAX_BYTES)
		return error_set(err, -EFBIG, "the answer is over %d MiB", ANSWER_MAX_BYTES >> 20);
	if (pread(stream, buffer_reserve(out, status.st_size), status.st_size, 0) != status.st_size)
		return error_set(err, -EIO, "cannot read the answer");
	out->length += status.st_size;
	out->data[out->length] = '\0';
	return 0;
}

int errand_run(struct errand *errand, struct server *server, struct error *err)
{
	int streams[STREAM_COUNT] = { -1, -1, -1 };
	pid_t pid = 0;
	int rc = open_streams(streams, errand->input, err);
	if (!rc)
		rc = spawn(errand->arguments, streams, &pid, err);
	if (!rc) {
		confine(pid);
		rc = await(pid, server, &errand->status, err);
	}
	if (!rc)
		rc = collect(streams[STDOUT_FILENO], &errand->output, err);
	if (!rc)
		rc = collect(streams[STDERR_FILENO], &errand->messages, err);
	for (int i = 0; i < STREAM_COUNT && streams[i] >= 0; i++)
		close(streams[i]);
	return rc;
}
