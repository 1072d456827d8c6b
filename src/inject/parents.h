/* The kernel drops an ignored signal such as SIGCHLD only while the thread that it is meant for is
 * not traced. If that thread is held, the signal wakes another one, whose epoll_wait() then fails
 * with EINTR, and nobody is there to mend it. So threads that have children need care. */
#pragma once

#include "inject/proc.h"

bool thread_is_parent(pid_t pid, pid_t tid); /* of a child that may yet signal */

/* For stopping all: they are to be stopped last, and released first. */
void parents_move_to_end(pid_t pid, tid_list *tids);

enum exposure {
	EXPOSES_NONE,
	EXPOSES_RUNNING, /* which may be waiting again in a moment */
	EXPOSES_WAITING,
};

/* For stopping one: the other threads that this would expose, which could be stopped instead. */
enum exposure parents_exposure(pid_t pid, pid_t tid);
