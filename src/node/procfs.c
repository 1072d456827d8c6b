#include "node/procfs.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "checkup/procfs.h"
#include "inject/proc.h"

#define PF_FORKNOEXEC 0x40

static struct proc_stat stat_of(pid_t pid)
{
	struct proc_stat stat = { 0 };
	proc_stat(pid, pid, &stat);
	return stat;
}

struct process_name procfs_name(pid_t pid)
{
	struct process_name name;
	struct buffer text = { 0 };
	proc_read(pid, pid, "comm", &text);
	const char *line = buffer_slice(&text).data;
	snprintf(name.text, sizeof(name.text), "%.*s", (int)strcspn(line, "\n"), line);
	buffer_free(&text);
	return name;
}

bool procfs_is_named(pid_t pid, const glob_list *globs)
{
	char file[PATH_MAX] = "";
	if (readlink(proc_path(pid, "exe").text, file, sizeof(file) - 1) < 0)
		return false;
	struct process_name name = procfs_name(pid);
	bool matches = false;
	vec_for_each(glob, globs)
		matches |= name_matches((*glob)->text, name.text) ||
		           name_matches((*glob)->text, basename(file));
	return matches;
}

pid_list procfs_list_named(const glob_list *globs)
{
	tid_list all = { 0 };
	proc_processes(&all);
	pid_list named = { 0 };
	vec_for_each(pid, &all) {
		if (procfs_is_named(*pid, globs))
			vec_push(&named, *pid);
	}
	vec_free(&all);
	return named;
}

void procfs_add_descendants(pid_list *family)
{
	tid_list all = { 0 };
	proc_processes(&all);
	pid_t *parents = NEW(pid_t, all.count);
	for (size_t i = 0; i < all.count; i++) {
		parents[i] = stat_of(all.items[i]).parent;
		vec_for_each(known, family)
			parents[i] = *known == all.items[i] ? 0 : parents[i];
	}
	for (size_t next = 0; next < family->count; next++) {
		for (size_t i = 0; i < all.count; i++) {
			if (parents[i] == family->items[next])
				vec_push(family, all.items[i]);
		}
	}
	free(parents);
	vec_free(&all);
}

uint64_t procfs_program_id(pid_t pid)
{
	struct stat file;
	if (stat(proc_path(pid, "exe").text, &file))
		return 0;
	return hash_pair(hash_pair(file.st_dev, file.st_ino), stat_of(pid).start_time);
}

pid_t procfs_forked_from(pid_t pid)
{
	struct proc_stat stat = stat_of(pid);
	return stat.flags & PF_FORKNOEXEC ? stat.parent : 0;
}

int64_t procfs_cpu_ns(pid_t pid)
{
	clockid_t clock;
	struct timespec used;
	if (!pid || clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used))
		return -1;
	/* libfaketime shifts this clock too, and a living process must not pass for gone. */
	return MAX(used.tv_sec * NS_PER_S + used.tv_nsec, 0);
}

int procfs_open_pidfd(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

uint64_t procfs_namespace(pid_t pid, const char *kind)
{
	char name[32];
	snprintf(name, sizeof(name), "ns/%s", kind);
	struct stat file;
	return stat(proc_path(pid, name).text, &file) ? 0 : file.st_ino;
}

bool procfs_maps_file(pid_t pid, int fd)
{
	struct stat file;
	FILE *maps = fstat(fd, &file) ? NULL : fopen(proc_path(pid, "maps").text, "re");
	if (!maps)
		return false;
	char identity[64];
	snprintf(identity, sizeof(identity), " %02x:%02x %ju ", major(file.st_dev),
	         minor(file.st_dev), (uintmax_t)file.st_ino);
	bool found = false;
	for (char line[512]; !found && fgets(line, sizeof(line), maps);) {
		line[strcspn(line, "/")] = '\0'; /* a path could say anything */
		found = strstr(line, identity);
	}
	fclose(maps);
	return found;
}

/* The last of the ids on the line "NSpid:". */
pid_t procfs_own_id(pid_t id)
{
	struct buffer status = { 0 };
	char *line = proc_read(id, id, "status", &status) ? NULL : strstr(status.data, "\nNSpid:");
	if (line)
		line[1 + strcspn(line + 1, "\n")] = '\0';
	const char *last = line ? strrchr(line, '\t') : NULL;
	pid_t own_id = last ? (pid_t)strtol(last, NULL, 10) : 0;
	buffer_free(&status);
	return own_id;
}

pid_t procfs_find_process(uint64_t pid_namespace, pid_t own_id)
{
	tid_list all = { 0 };
	proc_processes(&all);
	pid_t found = 0;
	vec_for_each(pid, &all) {
		if (procfs_namespace(*pid, "pid") == pid_namespace && procfs_own_id(*pid) == own_id)
			found = *pid;
	}
	vec_free(&all);
	return found;
}

pid_t procfs_find_thread(pid_t pid, pid_t own_id)
{
	char task[32];
	snprintf(task, sizeof(task), "task/%d", own_id);
	if (procfs_namespace(pid, "pid") == procfs_namespace(getpid(), "pid"))
		return access(proc_path(pid, task).text, F_OK) ? 0 : own_id;

	tid_list threads = { 0 };
	proc_threads(pid, &threads);
	pid_t found = 0;
	vec_for_each(tid, &threads)
		found = procfs_own_id(*tid) == own_id ? *tid : found;
	vec_free(&threads);
	return found;
}
