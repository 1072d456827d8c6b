#include "node/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"

struct kinship {
	pid_t pid, parent;
};

/* 0 if the process is gone. Its name comes before, in brackets, and may hold any character. */
static pid_t parent_of(pid_t pid)
{
	char path[32], line[256];
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	FILE *file = fopen(path, "re");
	if (!file)
		return 0;
	line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
	fclose(file);

	const char *name_end = strrchr(line, ')');
	if (!name_end || strlen(name_end) < strlen(") S 1"))
		return 0;
	return (pid_t)strtol(name_end + strlen(") S "), NULL, 10);
}

void descendants_signal(pid_t ancestor, int signal)
{
	DIR *proc = opendir("/proc");
	if (!proc)
		return;
	VEC(struct kinship) all = { 0 };
	for (const struct dirent *entry; (entry = readdir(proc));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid > 0 && pid != ancestor)
			vec_push(&all, (struct kinship){ pid, parent_of(pid) });
	}
	closedir(proc);

	VEC(pid_t) family = { 0 };
	vec_push(&family, ancestor);
	for (size_t next = 0; next < family.count; next++) {
		vec_for_each(process, &all) {
			if (process->parent == family.items[next])
				vec_push(&family, process->pid);
		}
	}
	for (size_t i = 1; i < family.count; i++)
		kill(family.items[i], signal);
	vec_free(&family);
	vec_free(&all);
}
