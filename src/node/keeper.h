/* The keeper: a small process between the node and the command. It adopts and reaps the command's
 * orphans, so its descendants are exactly the program, even one that detaches from its parent and
 * session, and never another child that the node happens to have. It exits when they all have, or
 * when the thread that started it does, which leaves the program running. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct keeper_command {
	char *const *argv, *const *environment;
	int inherited_fd; /* stays open in the command; or -1 */
	bool stdout_to_stderr;
};

/* Returns its pid, or -1 with errno set. It writes ints to *reports, a pipe: 0 or the errno of
 * starting the command; later the command's wait status. The pipe closes when the keeper exits. */
pid_t keeper_start(const struct keeper_command *command, int *reports);
