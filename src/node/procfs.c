#include "node/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"

#define PF_FORKNOEXEC 0x40

enum stat_field {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_START_TIME = 22
};

struct path {
	char text[64];
};

static struct path path_of(pid_t pid, const char *file)
{
	struct path path;
	snprintf(path.text, sizeof(path.text), "/proc/%d/%s", pid, file);
	return path;
}

static void read_text(struct path path, char *text, size_t size)
{
	int fd = open(path.text, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
	text[MAX(length, 0)] = '\0';
	if (fd >= 0)
		close(fd);
}

/* The process's name comes second, in brackets, and may hold any character. */
static uint64_t stat_field(pid_t pid, enum stat_field number)
{
	char line[1024];
	read_text(path_of(pid, "stat"), line, sizeof(line));
	const char *field = strrchr(line, ')');
	for (unsigned i = 2; field && i < number; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

static pid_list list_ids(const char *folder)
{
	pid_list ids = { 0 };
	DIR *entries = opendir(folder);
	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
		if (id > 0)
			vec_push(&ids, id);
	}
	if (entries)
		closedir(entries);
	return ids;
}

struct process_name procfs_name(pid_t pid)
{
	struct process_name name;
	read_text(path_of(pid, "comm"), name.text, sizeof(name.text));
	name.text[strcspn(name.text, "\n")] = '\0';
	return name;
}

pid_list procfs_list_named(const glob_list *globs)
{
	pid_list all = list_ids("/proc");
	pid_list named = { 0 };
	vec_for_each(pid, &all) {
		char file[PATH_MAX] = "";
		if (readlink(path_of(*pid, "exe").text, file, sizeof(file) - 1) < 0)
			continue;
		struct process_name name = procfs_name(*pid);
		bool matches = false;
		vec_for_each(glob, globs)
			matches |= name_matches((*glob)->text, name.text) ||
			           name_matches((*glob)->text, basename(file));
		if (matches)
			vec_push(&named, *pid);
	}
	vec_free(&all);
	return named;
}

void procfs_add_descendants(pid_list *family)
{
	pid_list all = list_ids("/proc");
	pid_t *parents = NEW(pid_t, all.count);
	for (size_t i = 0; i < all.count; i++) {
		parents[i] = (pid_t)stat_field(all.items[i], STAT_PARENT);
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
	if (stat(path_of(pid, "exe").text, &file))
		return 0;
	return hash_pair(hash_pair(file.st_dev, file.st_ino), stat_field(pid, STAT_START_TIME));
}

pid_t procfs_forked_from(pid_t pid)
{
	return stat_field(pid, STAT_FLAGS) & PF_FORKNOEXEC ? (pid_t)stat_field(pid, STAT_PARENT)
	                                                   : 0;
}

uint64_t procfs_namespace(pid_t pid, const char *kind)
{
	char name[32];
	snprintf(name, sizeof(name), "ns/%s", kind);
	struct stat file;
	return stat(path_of(pid, name).text, &file) ? 0 : file.st_ino;
}

bool procfs_maps_file(pid_t pid, int fd)
{
	struct stat file;
	FILE *maps = fstat(fd, &file) ? NULL : fopen(path_of(pid, "maps").text, "re");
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
static pid_t own_id_of(pid_t id)
{
	char status[4096];
	read_text(path_of(id, "status"), status, sizeof(status));
	char *line = strstr(status, "\nNSpid:");
	if (!line)
		return 0;
	line[1 + strcspn(line + 1, "\n")] = '\0';
	const char *last = strrchr(line, '\t');
	return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

pid_t procfs_find_process(uint64_t pid_namespace, pid_t own_id)
{
	pid_list all = list_ids("/proc");
	pid_t found = 0;
	vec_for_each(pid, &all) {
		if (procfs_namespace(*pid, "pid") == pid_namespace && own_id_of(*pid) == own_id)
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
		return access(path_of(pid, task).text, F_OK) ? 0 : own_id;

	pid_list threads = list_ids(path_of(pid, "task").text);
	pid_t found = 0;
	vec_for_each(tid, &threads)
		found = own_id_of(*tid) == own_id ? *tid : found;
	vec_free(&threads);
	return found;
}
