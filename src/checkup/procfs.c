#include "checkup/procfs.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inject/proc.h"

#define KTHREADD_PID 2

struct proc_path proc_path(pid_t pid, const char *name)
{
	struct proc_path path;
	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, name);
	return path;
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
	int rc = proc_read(tid, tid, "status", &text);
	*out = task_status_parse(buffer_slice(&text));
	buffer_free(&text);
	return rc;
}

void task_list_read(pid_t pid, task_list *out)
{
	tid_list tids = { 0 };
	proc_threads(pid, &tids);
	vec_for_each(tid, &tids) {
		struct task_status task;
		if (task_status_read(*tid, &task) == 0 && task.mapped_bytes)
			vec_push(out, task);
	}
	vec_free(&tids);
}

/* Unlike prlimit(), the file needs no privilege. */
uint64_t proc_limit(pid_t pid, const char *title)
{
	return proc_number(pid, pid, "limits", title, LIMIT_NONE);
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
	struct setting setting = { "" };
	FILE *file = fopen(path, "re");
	if (!file)
		return setting;
	if (fgets(setting.text, sizeof(setting.text), file))
		setting.text[strcspn(setting.text, "\n")] = '\0';
	fclose(file);
	return setting;
}

int yama_ptrace_scope(void)
{
	return (int)strtol(setting_read("/proc/sys/kernel/yama/ptrace_scope").text, NULL, 10);
}
