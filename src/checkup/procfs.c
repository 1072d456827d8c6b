#include "checkup/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

#define READ_BYTES 4096
#define KTHREADD_PID 2

struct proc_path proc_path(pid_t pid, const char *name)
{
	struct proc_path path;
	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, name);
	return path;
}

static int read_file(const char *path, struct buffer *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	ssize_t length;
	while ((length = read(fd, buffer_reserve(out, READ_BYTES), READ_BYTES)) > 0)
		out->length += length;
	int rc = length < 0 ? -errno : 0;
	close(fd);
	return rc;
}

struct field {
	char text[64];
};

/* The rest of the line that starts with `title`; empty if none does. */
static struct field field_of(struct slice text, const char *title)
{
	struct field field = { "" };
	while (text.length) {
		struct slice line = slice_cut(&text, '\n');
		if (slice_starts_with(line, title)) {
			struct slice value =
				slice_trim(slice_range(line, strlen(title), line.length));
			snprintf(field.text, sizeof(field.text), "%.*s", SLICE_ARGS(value));
			break;
		}
	}
	return field;
}

static uint64_t number_of(struct slice text, const char *title, int base)
{
	return strtoull(field_of(text, title).text, NULL, base);
}

static void parse_ids(struct field field, id_t out[3])
{
	char *next = field.text;
	for (int i = 0; i < 3; i++)
		out[i] = strtoul(next, &next, 10);
}

/* Older kernels do not say so. There, they are kthreadd and its children, and have no memory. */
static bool is_kernel_thread(struct slice text)
{
	if (field_of(text, "Kthread:").text[0])
		return number_of(text, "Kthread:", 10);
	return !number_of(text, "VmSize:", 10) && field_of(text, "State:").text[0] != 'Z' &&
	       (number_of(text, "Pid:", 10) == KTHREADD_PID ||
	        number_of(text, "PPid:", 10) == KTHREADD_PID);
}

struct task_status task_status_parse(struct slice text)
{
	struct task_status task = {
		.tid = number_of(text, "Pid:", 10),
		.pid = number_of(text, "Tgid:", 10),
		.tracer = number_of(text, "TracerPid:", 10),
		.state = field_of(text, "State:").text[0],
		.threads = number_of(text, "Threads:", 10),
		.permitted_capabilities = number_of(text, "CapPrm:", 16),
		.effective_capabilities = number_of(text, "CapEff:", 16),
		.mapped_bytes = number_of(text, "VmSize:", 10) * 1024,
		.locked_bytes = number_of(text, "VmLck:", 10) * 1024,
		.seccomp_mode = number_of(text, "Seccomp:", 10),
		.seccomp_filters = -1,
		.is_kernel_thread = is_kernel_thread(text),
		.has_shadow_stack =
			strstr(field_of(text, "x86_Thread_features:").text, "shstk") != NULL,
	};
	if (field_of(text, "Seccomp_filters:").text[0])
		task.seccomp_filters = number_of(text, "Seccomp_filters:", 10);
	snprintf(task.name, sizeof(task.name), "%s", field_of(text, "Name:").text);
	parse_ids(field_of(text, "Uid:"), task.uids);
	parse_ids(field_of(text, "Gid:"), task.gids);
	return task;
}

int task_status_read(pid_t tid, struct task_status *out)
{
	struct buffer text = { 0 };
	int rc = read_file(proc_path(tid, "status").text, &text);
	*out = task_status_parse(buffer_slice(&text));
	buffer_free(&text);
	return rc;
}

void task_list_read(pid_t pid, task_list *out)
{
	DIR *folder = opendir(proc_path(pid, "task").text);
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		int64_t tid;
		struct task_status task;
		if (slice_to_int(slice_of(entry->d_name), &tid) &&
		    task_status_read(tid, &task) == 0 && task.mapped_bytes)
			vec_push(out, task);
	}
	closedir(folder);
}

/* Unlike prlimit(), the file needs no privilege. */
uint64_t proc_limit(pid_t pid, const char *title)
{
	struct buffer text = { 0 };
	read_file(proc_path(pid, "limits").text, &text);
	struct field field = field_of(buffer_slice(&text), title);
	buffer_free(&text);

	char *end;
	uint64_t limit = strtoull(field.text, &end, 10);
	return end == field.text ? LIMIT_NONE : limit;
}

bool proc_is_shared(pid_t pid, const char *name)
{
	struct stat theirs, ours;
	return stat(proc_path(pid, name).text, &theirs) == 0 &&
	       stat(proc_path(getpid(), name).text, &ours) == 0 && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

struct setting setting_read(const char *path)
{
	struct buffer text = { 0 };
	read_file(path, &text);
	struct slice rest = buffer_slice(&text);
	struct slice line = slice_cut(&rest, '\n');

	struct setting setting;
	snprintf(setting.text, sizeof(setting.text), "%.*s", SLICE_ARGS(line));
	buffer_free(&text);
	return setting;
}

int yama_ptrace_scope(void)
{
	return (int)strtol(setting_read("/proc/sys/kernel/yama/ptrace_scope").text, NULL, 10);
}
