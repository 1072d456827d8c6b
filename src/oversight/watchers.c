#include "oversight/watchers.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inject/maps.h"
#include "inject/proc.h"
#include "node/kernel/bpf_trail.h"
#include "node/kernel/notice.h"
#include "node/procfs.h"

#define NAME_PREFIX MAPS_MEMFD_PREFIX NOTICE_NAME

/* Takes its number off the text. */
static int borrow_descriptor(int owner, struct slice *text)
{
	int64_t number;
	return slice_to_int(slice_cut(text, ':'), &number)
	               ? (int)syscall(SYS_pidfd_getfd, owner, (int)number, 0)
	               : -1;
}

/* Any process can give a memfd any name. */
static bool is_genuine(const struct watcher *watcher, pid_t pid)
{
	struct bpf_map_info map = { 0 };
	return watcher->controller.pid == pid && watcher->notice_fd >= 0 &&
	       fcntl(watcher->notice_fd, F_GET_SEALS) >= 0 &&
	       !bpf_obj_get_info_by_fd(watcher->followed_fd, &map, &(uint32_t){ sizeof(map) }) &&
	       map.type == BPF_MAP_TYPE_TASK_STORAGE && map.value_size == sizeof(uint32_t) &&
	       strcmp(map.name, "followed") == 0;
}

static void close_watcher(const struct watcher *watcher)
{
	if (watcher->notice_fd >= 0)
		close(watcher->notice_fd);
	if (watcher->followed_fd >= 0)
		close(watcher->followed_fd);
}

static void add_watcher(pid_t pid, const char *name, watcher_list *out)
{
	int owner = procfs_open_pidfd(pid);
	if (owner < 0)
		return;
	struct slice rest = slice_of(name + strlen(NAME_PREFIX));
	struct watcher watcher = { .notice_fd = borrow_descriptor(owner, &rest) };
	watcher.followed_fd = borrow_descriptor(owner, &rest);
	watcher.controller = controller_find(rest.length ? rest.data : "", LEASE_UNKNOWN);
	close(owner);
	if (is_genuine(&watcher, pid))
		vec_push(out, watcher);
	else
		close_watcher(&watcher);
}

watcher_list watchers_find(void)
{
	watcher_list watchers = { 0 };
	tid_list pids = { 0 };
	struct maps maps = { 0 };
	proc_processes(&pids);
	vec_for_each(pid, &pids) {
		maps_read(&maps, *pid, *pid);
		vec_for_each(mapping, &maps.mappings) {
			if (slice_starts_with(slice_of(mapping->name), NAME_PREFIX))
				add_watcher(*pid, mapping->name, &watchers);
		}
	}
	maps_free(&maps);
	vec_free(&pids);
	return watchers;
}

void watchers_free(watcher_list *watchers)
{
	vec_for_each(watcher, watchers)
		close_watcher(watcher);
	vec_free(watchers);
}

bool watcher_follows(const struct watcher *watcher, pid_t pid)
{
	int process = procfs_open_pidfd(pid);
	if (process < 0)
		return false;
	bool follows = !bpf_map_lookup_elem(watcher->followed_fd, &process, &(uint32_t){ 0 });
	close(process);
	return follows && proc_is_alive(pid, pid);
}

int watcher_dismiss(const struct watcher *watcher, pid_t pid, struct wire_dismissal order)
{
	bool shares_ids = procfs_namespace(watcher->controller.pid, "pid") ==
	                  procfs_namespace(getpid(), "pid");
	struct notice_order notice = { shares_ids ? pid : procfs_own_id(pid), order };
	if (write(watcher->notice_fd, &notice, sizeof(notice)) != sizeof(notice))
		return -EIO;
	int process = procfs_open_pidfd(pid);
	if (process < 0)
		return -errno;
	int rc = bpf_map_delete_elem(watcher->followed_fd, &process);
	close(process);
	if (!rc)
		bpf_trail_process("bpf_unfollow", pid);
	return rc == -ENOENT ? 0 : rc;
}
