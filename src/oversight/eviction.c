#include "oversight/eviction.h"

#include <unistd.h>

#include "base/clock.h"
#include "checkup/procfs.h"
#include "inject/patches.h"
#include "inject/proc.h"
#include "inject/target_dismissal.h"
#include "inject/trail.h"
#include "node/procfs.h"

#define CONTROLLER_PATIENCE_NS (3 * NS_PER_S)
#define POLL_INTERVAL_NS (5 * NS_PER_MS)
#define ROUNDS_MAX 8

static struct wire_dismissal our_order(bool is_done)
{
	return (struct wire_dismissal){ getpid(), getuid(), is_done };
}

static void dismiss(const struct presence *presence)
{
	if (!presence->target)
		return;
	target_log_dismissal(presence->target, our_order(false));
	target_write_dismissal(presence->target, our_order(false));
}

static bool controller_obeys(const struct presence *presence, int64_t deadline_ns)
{
	const struct controller *controller = &presence->controller;
	while (!target_read_dismissal(presence->target).is_done) {
		bool has_died =
			controller->command && !proc_is_alive(controller->pid, controller->pid);
		if (controller->state != CONTROLLER_RUNNING || has_died ||
		    target_has_ended(presence->target) || monotonic_ns() > deadline_ns)
			return false;
		sleep_ns(POLL_INTERVAL_NS);
	}
	return true;
}

/* A controller that was just placing a patch may get it in while we look. */
static int remove_until_none(struct target *target, struct error *err)
{
	site_list left = { 0 };
	int rc = 0;
	for (size_t round = 0; !rc && (!round || left.count) && round < ROUNDS_MAX; round++) {
		left.count = 0;
		rc = patches_remove(target, err) ?: patches_list(target, &left, err);
	}
	if (!rc && left.count)
		rc = error_set(err, -EBUSY, "something keeps patching it");
	vec_free(&left);
	return rc;
}

static struct eviction see_through(struct presence *presence, int64_t deadline_ns)
{
	struct eviction eviction = { presence->process, EVICTION_FAILED, presence->controller,
		                     presence->patches.count, presence->obstacle };
	if (!presence->target)
		return eviction;
	bool was_obeyed = controller_obeys(presence, deadline_ns);
	int rc = remove_until_none(presence->target, &eviction.cause);
	if (!rc)
		target_write_dismissal(presence->target, our_order(true));
	if (!rc || rc == -ESRCH) /* a program that has ended has no patches either */
		eviction.outcome = was_obeyed ? EVICTION_BY_CONTROLLER : EVICTION_BY_US;
	trail_leave(presence->target, "dismissed");
	return eviction;
}

static struct eviction *find_listed(const eviction_list *evictions, pid_t pid)
{
	vec_for_each(eviction, evictions) {
		if (eviction->process.pid == pid)
			return eviction;
	}
	return NULL;
}

static pid_list list_family(pid_t ancestor)
{
	pid_list family = { 0 };
	vec_push(&family, ancestor);
	procfs_add_descendants(&family);
	return family;
}

/* Returns whether it found any. Parents go first, as their new children are born dismissed. */
static bool evict_family(pid_t ancestor, uint64_t region, struct module_cache *cache,
                         eviction_list *out)
{
	pid_list family = list_family(ancestor);
	presence_list found = { 0 };
	vec_for_each(pid, &family) {
		struct presence presence;
		if (find_listed(out, *pid) || presence_read(*pid, cache, &presence))
			continue;
		if (presence.region != region || presence.state == PRESENCE_DORMANT) {
			presence_free(&presence);
			continue;
		}
		dismiss(&presence);
		vec_push(&found, presence);
	}

	int64_t deadline_ns = monotonic_ns() + CONTROLLER_PATIENCE_NS;
	vec_for_each(presence, &found) {
		vec_push(out, see_through(presence, deadline_ns));
		presence_free(presence);
	}
	bool found_any = found.count;
	vec_free(&found);
	vec_free(&family);
	return found_any;
}

static struct eviction explain(pid_t pid, int code)
{
	struct eviction eviction = { trail_identify(pid), .outcome = EVICTION_FAILED };
	if (code == -ENOENT) {
		eviction.outcome = EVICTION_NOT_INSTRUMENTED;
	} else if (code == -ESRCH) {
		eviction.outcome = EVICTION_NO_PROCESS;
		error_set(&eviction.cause, 0, "there is no such process, or it has ended");
	} else if (code == -EACCES && eviction.process.uid != getuid()) {
		eviction.outcome = EVICTION_FORBIDDEN;
		error_set(&eviction.cause, 0,
		          "it belongs to another user (uid %u); run Pythia as that user, or with "
		          "sudo",
		          eviction.process.uid);
	} else if (code == -EACCES) {
		eviction.outcome = EVICTION_FORBIDDEN;
		error_set(&eviction.cause, 0,
		          "its memory is closed to you; use sudo, or see `pythia doctor %d`", pid);
	} else {
		error_set(&eviction.cause, 0, "its mappings cannot be read: %s", strerror(-code));
	}
	return eviction;
}

/* A thread's id means its process. */
static pid_t process_of(pid_t id)
{
	struct task_status status;
	return task_status_read(id, &status) ? id : status.pid;
}

static void evict_agents(pid_t pid, struct module_cache *cache, eviction_list *out)
{
	struct presence presence;
	int rc = presence_read(pid, cache, &presence);
	if (rc) {
		vec_push(out, explain(pid, rc));
		return;
	}
	if (presence.obstacle_code == -EACCES || presence.obstacle_code == -EPERM) {
		vec_push(out, explain(pid, -EACCES));
	} else if (presence.state == PRESENCE_DORMANT) {
		vec_push(out, (struct eviction){ presence.process, .outcome = EVICTION_NEEDLESS });
	} else {
		dismiss(&presence);
		vec_push(out, see_through(&presence, monotonic_ns() + CONTROLLER_PATIENCE_NS));
	}
	/* One that was forked meanwhile has a copy of the patches. */
	for (size_t round = 0; presence.target && round < ROUNDS_MAX; round++) {
		if (!evict_family(pid, presence.region, cache, out))
			break;
	}
	presence_free(&presence);
}

static void unfollow(const struct watcher *watcher, pid_t pid, eviction_list *out)
{
	struct eviction *listed = find_listed(out, pid);
	bool has_let_go = listed && listed->outcome == EVICTION_BY_CONTROLLER &&
	                  listed->controller.pid == watcher->controller.pid;
	if (has_let_go || !watcher_follows(watcher, pid))
		return;
	struct eviction eviction = { trail_identify(pid), EVICTION_FROM_KERNEL,
		                     .controller = watcher->controller };
	int rc = watcher_dismiss(watcher, pid, our_order(true));
	if (rc) {
		eviction.outcome = EVICTION_FAILED;
		error_set(&eviction.cause, 0, "it is still followed with eBPF: %s", strerror(-rc));
	}
	if (!listed)
		vec_push(out, eviction);
	else if (rc || listed->outcome == EVICTION_NEEDLESS ||
	         listed->outcome == EVICTION_NOT_INSTRUMENTED)
		*listed = eviction;
}

/* The process goes before its family is listed, since children are followed from birth. */
static void unfollow_family(const struct watcher *watcher, pid_t ancestor, eviction_list *out)
{
	unfollow(watcher, ancestor, out);
	pid_list family = list_family(ancestor);
	vec_for_each(pid, &family)
		unfollow(watcher, *pid, out);
	vec_free(&family);
}

void evict(pid_t id, struct module_cache *cache, const watcher_list *watchers, eviction_list *out)
{
	pid_t pid = process_of(id);
	if (find_listed(out, pid))
		return;
	watcher_list followers = { 0 }; /* borrowed */
	vec_for_each(watcher, watchers) {
		if (watcher_follows(watcher, pid))
			vec_push(&followers, *watcher);
	}
	evict_agents(pid, cache, out);
	vec_for_each(watcher, &followers)
		unfollow_family(watcher, pid, out);
	vec_free(&followers);
}
