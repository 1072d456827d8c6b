/* The kernel drops an ignored signal such as SIGCHLD only while the thread that it is meant for is
 * not traced. If that thread is held, the signal wakes another one, whose epoll_wait() then fails
 * with EINTR, and nobody is there to mend it. So threads that have children need care. */
#pragma once

#include "inject/proc.h"

/* For stopping all: they are to be stopped last, and released first. */
void parents_move_to_end(pid_t pid, tid_list *tids);

/* For stopping one: whether that would expose another thread, which could be stopped instead. */
bool parents_expose_others(pid_t pid, pid_t tid);
