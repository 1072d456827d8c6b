#include "inject/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"

#define READ_BYTES 4096
#define UNLIMITED_STACK_BYTES (UINT64_C(64) << 30)

/* As proc(5) numbers them. */
enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TIME = 14,
	STAT_KERNEL_TIME = 15,
	STAT_THREAD_COUNT = 20,
	STAT_START_TIME = 22,
	STAT_CODE_START = 26,
	STAT_HEAP_START = 47,
};

int proc_open(pid_t pid, pid_t tid, const char *name, int flags)
{
	char path[96];
	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
	int fd = open(path, flags | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	return errno == ENOENT ? -ESRCH : -errno;
}

int proc_read(pid_t pid, pid_t tid, const char *name, struct buffer *out)
{
	buffer_clear(out);
	int fd = proc_open(pid, tid, name, O_RDONLY);
	if (fd < 0)
		return fd;
	ssize_t length;
	while ((length = read(fd, buffer_reserve(out, READ_BYTES), READ_BYTES)) > 0)
		out->length += length;
	int status = length < 0 ? -errno : 0;
	out->data[out->length] = '\0';
	close(fd);
	return status;
}

static uint64_t read_number(pid_t pid, pid_t tid, const char *name, const char *label, int base,
                            uint64_t otherwise)
{
	struct buffer text = { 0 };
	uint64_t number = otherwise;
	const char *found = proc_read(pid, tid, name, &text) ? NULL : strstr(text.data, label);
	if (found) {
		const char *digits = found + strlen(label);
		char *end;
		uint64_t value = strtoull(digits, &end, base);
		if (end != digits)
			number = value;
	}
	buffer_free(&text);
	return number;
}

uint64_t proc_number(pid_t pid, pid_t tid, const char *name, const char *label, uint64_t otherwise)
{
	return read_number(pid, tid, name, label, 10, otherwise);
}

uint64_t proc_caught_signals(pid_t pid, pid_t tid)
{
	return read_number(pid, tid, "status", "\nSigCgt:", 16, UINT64_MAX);
}

int proc_stat(pid_t pid, pid_t tid, struct proc_stat *out)
{
	struct buffer text = { 0 };
	/* The name before it may hold anything. */
	char *next = proc_read(pid, tid, "stat", &text) ? NULL : strrchr(text.data, ')');
	if (!next || strlen(next) < strlen(") R")) {
		buffer_free(&text);
		return -ESRCH;
	}
	next += strlen(") ");
	char state = *next++;
	uint64_t fields[STAT_HEAP_START + 1];
	for (size_t i = STAT_STATE + 1; i < ARRAY_LEN(fields); i++)
		fields[i] = strtoull(next, &next, 10);
	buffer_free(&text);
	*out = (struct proc_stat){
		.state = state,
		.parent = (pid_t)fields[STAT_PARENT],
		.flags = fields[STAT_FLAGS],
		.start_time = fields[STAT_START_TIME],
		.page_faults = fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS],
		.user_ticks = fields[STAT_USER_TIME],
		.kernel_ticks = fields[STAT_KERNEL_TIME],
		.thread_count = fields[STAT_THREAD_COUNT],
		.code_start = fields[STAT_CODE_START],
		.heap_start = fields[STAT_HEAP_START],
	};
	return 0;
}

bool proc_system_call(pid_t pid, pid_t tid, struct system_call *out)
{
	struct buffer text = { 0 };
	bool is_asleep = proc_read(pid, tid, "syscall", &text) == 0 && text.length &&
	                 !slice_starts_with(buffer_slice(&text), "running");
	if (is_asleep) {
		char *next;
		*out = (struct system_call){ .number = strtol(text.data, &next, 10) };
		for (size_t i = 0; out->number >= 0 && i < ARRAY_LEN(out->arguments); i++)
			out->arguments[i] = strtoull(next, &next, 16);
		out->sp = strtoull(next, &next, 16);
		out->pc = strtoull(next, &next, 16);
	}
	buffer_free(&text);
	return is_asleep;
}

bool proc_is_alive(pid_t pid, pid_t tid)
{
	struct proc_stat stat;
	return proc_stat(pid, tid, &stat) == 0 && stat.state != 'Z' && stat.state != 'X';
}

static void list_ids(const char *path, tid_list *out)
{
	out->count = 0;
	DIR *folder = opendir(path);
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (tid > 0)
			vec_push(out, tid);
	}
	closedir(folder);
}

void proc_processes(tid_list *out)
{
	list_ids("/proc", out);
}

void proc_threads(pid_t pid, tid_list *out)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	list_ids(path, out);
}

void proc_children(pid_t pid, pid_t tid, tid_list *out)
{
	out->count = 0;
	struct buffer text = { 0 };
	char *next = proc_read(pid, tid, "children", &text) ? NULL : text.data;
	for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10));)
		vec_push(out, child);
	buffer_free(&text);
}

pid_t proc_living_thread(pid_t pid)
{
	if (proc_is_alive(pid, pid))
		return pid;
	tid_list tids = { 0 };
	proc_threads(pid, &tids);
	pid_t living = 0;
	for (size_t i = 0; i < tids.count && !living; i++)
		living = proc_is_alive(pid, tids.items[i]) ? tids.items[i] : 0;
	vec_free(&tids);
	return living;
}

bool proc_share_memory(pid_t a, pid_t b)
{
	return syscall(SYS_kcmp, a, b, KCMP_VM, 0, 0) == 0;
}

uint64_t proc_stack_limit(pid_t pid)
{
	uint64_t limit = proc_number(pid, pid, "limits", "Max stack size", UNLIMITED_STACK_BYTES);
	return MIN(limit, UNLIMITED_STACK_BYTES);
}
