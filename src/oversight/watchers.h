/* The Pythias on this host that follow processes with eBPF; node/kernel/notice.h says how they are
 * found. Only those that we would be allowed to trace are, and none of them is disturbed. */
#pragma once

#include "oversight/controller.h"
#include "wire/agent.h"

struct watcher {
	struct controller controller;
	int notice_fd, followed_fd; /* our copies */
};

typedef VEC(struct watcher) watcher_list;

watcher_list watchers_find(void);
void watchers_free(watcher_list *watchers);

bool watcher_follows(const struct watcher *watcher, pid_t pid);
/* The kernel reports no more of the process from now on, and the watcher is told why. */
int watcher_dismiss(const struct watcher *watcher, pid_t pid, struct wire_dismissal order);
