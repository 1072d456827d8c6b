/* What /proc says of processes. A process may end at any moment, and then gives 0 or nothing. */
#pragma once

#include <sys/types.h>

#include "config/config.h"

typedef VEC(pid_t) pid_list;

struct process_name {
	char text[32];
};

struct process_name procfs_name(pid_t pid);
/* Whether its name, or its executable's, matches. */
bool procfs_is_named(pid_t pid, const glob_list *globs);
pid_list procfs_list_named(const glob_list *globs);
/* Appends the descendants of those in the list, parents first. */
void procfs_add_descendants(pid_list *family);

/* Changes when the process executes another file, or its id is used again. */
uint64_t procfs_program_id(pid_t pid);
pid_t procfs_forked_from(pid_t pid); /* its parent, if it has not called exec since */
int64_t procfs_cpu_ns(pid_t pid);    /* that all its threads have used; -1 once it is gone */
int procfs_open_pidfd(pid_t pid);    /* or -1, with errno set */
uint64_t procfs_namespace(pid_t pid, const char *kind);
bool procfs_maps_file(pid_t pid, int fd);

/* Our ids for what another PID namespace calls `own_id`. */
pid_t procfs_find_process(uint64_t pid_namespace, pid_t own_id);
pid_t procfs_find_thread(pid_t pid, pid_t own_id);
pid_t procfs_own_id(pid_t id); /* the reverse of both */
