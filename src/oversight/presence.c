#include "oversight/presence.h"

#include <sys/mman.h>

#include "inject/patches.h"
#include "inject/proc.h"
#include "inject/target_dismissal.h"
#include "inject/trail.h"
#include "node/native/hooks.h"
#include "oversight/region_view.h"

#define LIBRARY_STEM "libpythia.so"

const char *presence_state_name(enum presence_state state)
{
	static const char *const names[] = {
		[PRESENCE_ACTIVE] = "active",       [PRESENCE_SUSPENDED] = "suspended",
		[PRESENCE_ABANDONED] = "abandoned", [PRESENCE_UNKNOWN] = "unknown",
		[PRESENCE_DORMANT] = "dormant",
	};
	return names[state];
}

void presence_free(struct presence *presence)
{
	target_close(presence->target);
	vec_free(&presence->patches);
	vec_free(&presence->sdk_points);
}

static const struct mapping *find_library(const struct maps *maps)
{
	vec_for_each(mapping, &maps->mappings) {
		struct slice name = slice_of(basename(mapping->name));
		if ((mapping->protection & PROT_EXEC) &&
		    (slice_starts_with(name, LIBRARY_STEM) ||
		     slice_starts_with(name, "memfd:" LIBRARY_STEM)))
			return mapping;
	}
	return NULL;
}

static int look_inside(struct presence *presence, struct module_cache *cache)
{
	struct target *target = NULL;
	struct error *err = &presence->obstacle;
	int rc = target_open(presence->process.pid, cache, &target, err);
	if (rc)
		return rc;
	rc = target->agent ? patches_list(target, &presence->patches, err)
	                   : error_set(err, -EIO, "its libpythia cannot be read");
	if (rc) {
		target_close(target);
		return rc;
	}
	presence->target = target;
	if (has_own_skeleton(target))
		presence->mode = "sdk";
	return 0;
}

static enum presence_state state_of(const struct presence *presence)
{
	const struct target *target = presence->target;
	if (target && !presence->patches.count && target_read_dismissal(target).by_pid)
		return PRESENCE_DORMANT;
	if (presence->controller.state == CONTROLLER_RUNNING)
		return PRESENCE_ACTIVE;
	if (presence->controller.state == CONTROLLER_STOPPED)
		return PRESENCE_SUSPENDED;
	if (!target && presence->region)
		return PRESENCE_UNKNOWN;
	return presence->patches.count ? PRESENCE_ABANDONED : PRESENCE_DORMANT;
}

static int examine(pid_t pid, const struct maps *maps, struct module_cache *cache,
                   struct presence *out)
{
	const struct mapping *library = find_library(maps), *region = maps_region(maps);
	if (!library)
		return -ENOENT;
	bool is_injected = slice_starts_with(slice_of(library->name), MAPS_MEMFD_PREFIX);
	*out = (struct presence){ .process = trail_identify(pid),
		                  .mode = is_injected ? "injected" : "preloaded",
		                  .region = region ? region->inode : 0 };
	out->obstacle_code = look_inside(out, cache);
	if (out->obstacle_code == -ESRCH) {
		presence_free(out);
		return -ESRCH;
	}

	struct region_view view = { out->target, region ? region->start : 0 };
	if (region)
		out->controller =
			controller_find(region->name + strlen(MAPS_MEMFD_PREFIX WIRE_REGION_NAME),
		                        out->target ? region_view_lease(view) : LEASE_UNKNOWN);
	out->state = state_of(out);
	if (out->target && out->state == PRESENCE_ACTIVE) {
		region_view_list_points(view, &out->sdk_points);
		out->advice_count = region_view_count_advice(view);
	}
	return 0;
}

int presence_read(pid_t pid, struct module_cache *cache, struct presence *out)
{
	struct maps maps = { 0 };
	pid_t tid = proc_living_thread(pid);
	int rc = tid ? maps_read(&maps, pid, tid) : -ESRCH;
	rc = rc ?: examine(pid, &maps, cache, out);
	maps_free(&maps);
	return rc == -EPERM ? -EACCES : rc;
}

static struct presence presence_of_watcher(pid_t pid, const struct watcher *watcher)
{
	bool is_stopped = watcher->controller.state == CONTROLLER_STOPPED;
	return (struct presence){ .process = trail_identify(pid),
		                  .state = is_stopped ? PRESENCE_SUSPENDED : PRESENCE_ACTIVE,
		                  .mode = "no-inject",
		                  .controller = watcher->controller,
		                  .is_followed = true };
}

int presence_list_for(pid_t pid, struct module_cache *cache, const watcher_list *watchers,
                      presence_list *out)
{
	struct presence agent;
	int rc = presence_read(pid, cache, &agent);
	vec_for_each(watcher, watchers) {
		if (!watcher_follows(watcher, pid))
			continue;
		if (!rc && agent.controller.pid == watcher->controller.pid)
			agent.is_followed = true;
		else
			vec_push(out, presence_of_watcher(pid, watcher));
	}
	if (!rc)
		vec_push(out, agent);
	return rc == -ENOENT ? 0 : rc;
}
