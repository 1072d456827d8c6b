/* What /proc says of a process and of the kernel's settings. */
#pragma once

#include <sys/types.h>

#include "base/slice.h"
#include "base/vec.h"

#define LIMIT_NONE UINT64_MAX

/* Of one thread. A process's is that of its main thread. */
struct task_status {
	pid_t tid, pid, tracer;
	char name[64];
	char state; /* as ps shows it */
	uint32_t threads;
	uid_t uids[3]; /* real, effective and saved */
	gid_t gids[3];
	uint64_t permitted_capabilities, effective_capabilities;
	uint64_t mapped_bytes, locked_bytes;
	int seccomp_mode;
	int seccomp_filters; /* -1 before Linux 5.9 */
	bool is_kernel_thread, has_shadow_stack;
};

typedef VEC(struct task_status) task_list;

struct proc_path {
	char text[64];
};

struct proc_path proc_path(pid_t pid, const char *name);

struct task_status task_status_parse(struct slice text);
int task_status_read(pid_t tid, struct task_status *out);
void task_list_read(pid_t pid, task_list *out); /* the threads that have not ended */

static inline bool task_is_capable(const struct task_status *task, int capability)
{
	return (task->effective_capabilities >> capability) & 1;
}

/* The soft limit on the line of /proc/PID/limits that has this title. */
uint64_t proc_limit(pid_t pid, const char *title);
/* Whether this entry of /proc/PID, such as "exe" or "ns/mnt", leads to the same thing as ours. */
bool proc_is_shared(pid_t pid, const char *name);

/* The first line of a file in /proc/sys or /sys; empty if there is none. */
struct setting {
	char text[64];
};

struct setting setting_read(const char *path);
int yama_ptrace_scope(void); /* 0 without Yama */
