#include "inject/target.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/map.h"
#include "base/units.h"
#include "inject/frame_tables.h"
#include "inject/mapped_file.h"
#include "inject/proc.h"
#include "inject/trail.h"
#include "wire/agent.h"

#define MAPS_AGE_MAX_NS NS_PER_S

static int say_ended(const struct target *target, struct error *err)
{
	return error_set(err, -ESRCH, "process %d has ended", target->pid);
}

/* A leader that has ended stays as a zombie, whose files in /proc are empty. */
static bool find_living_thread(struct target *target)
{
	if (proc_is_alive(target->pid, target->living_tid))
		return true;
	pid_t living = proc_living_thread(target->pid);
	target->living_tid = living ?: target->living_tid;
	return living;
}

static bool is_code(const struct mapping *mapping)
{
	return mapping->inode && (mapping->protection & PROT_EXEC);
}

static uint64_t hash_code_mappings(const struct maps *maps)
{
	uint64_t hash = 1;
	vec_for_each(mapping, &maps->mappings) {
		if (is_code(mapping)) {
			hash = hash_pair(hash, hash_pair(mapping->start, mapping->end));
			hash = hash_pair(hash, hash_pair(mapping->device, mapping->inode));
		}
	}
	return hash;
}

static int open_module(const struct target *target, const struct mapping *mapping,
                       struct module **out, struct error *err)
{
	int fd = mapped_file_open(target, mapping);
	if (fd < 0)
		return error_set(err, -ENOENT, "cannot open %s as it is mapped", mapping->name);
	char root[32];
	snprintf(root, sizeof(root), "/proc/%d/root", target->living_tid);
	return module_open(target->cache, fd, mapping->name, root, out, err);
}

/* The module that was opened for this file by an earlier reading; or NULL. */
static struct module *known_module(const struct target *target, const struct maps *earlier,
                                   const struct mapping *mapping)
{
	const struct mapped_module *mapped = target_module_at(target, mapping->start);
	const struct mapping *before = mapped ? maps_at(earlier, mapping->start) : NULL;
	return before && mapping_same_file(before, mapping) ? mapped->module : NULL;
}

/* Takes the run of mappings that hold one file's code, and returns where it ends. */
static uint64_t take_code(const struct maps *maps, size_t *index)
{
	const struct mapping *last = &maps->mappings.items[*index];
	while (++*index < maps->mappings.count) {
		const struct mapping *next = &maps->mappings.items[*index];
		if (!is_code(next) || !mapping_same_file(next, last) || next->start != last->end)
			break;
		last = next;
	}
	return last->end;
}

/* A library that cannot be read is left out, like any other file of code that is not ELF. */
static int list_modules(struct target *target, const struct maps *earlier, struct error *err)
{
	struct proc_stat stat = { 0 };
	proc_stat(target->pid, target->living_tid, &stat);
	const struct mapping *program = maps_at(&target->maps, stat.code_start);
	int status = error_set(err, -EAGAIN, "its program is not mapped yet");
	__typeof__(target->modules) modules = { 0 };
	vec_push(&modules, (struct mapped_module){ 0 });
	for (size_t i = 0; program && i < target->maps.mappings.count;) {
		const struct mapping *mapping = &target->maps.mappings.items[i];
		if (!is_code(mapping)) {
			i++;
			continue;
		}
		struct mapped_module mapped = {
			.module = known_module(target, earlier, mapping),
			.start = mapping->start,
			.end = take_code(&target->maps, &i),
			.is_program =
				!modules.items[0].module && mapping_same_file(mapping, program),
		};
		struct error ignored;
		struct error *why = mapped.is_program ? err : &ignored;
		int opened = mapped.module ? 0 : open_module(target, mapping, &mapped.module, why);
		if (mapped.is_program)
			status = opened;
		if (opened)
			continue;
		mapped.bias = module_bias(mapped.module, mapping->start, mapping->offset);
		if (mapped.is_program)
			modules.items[0] = mapped;
		else
			vec_push(&modules, mapped);
	}
	if (status) {
		vec_free(&modules);
		return error_wrap(err, status, "process %d", target->pid);
	}
	vec_free(&target->modules);
	target->modules = modules;
	return 0;
}

/* Should there be two copies of libpythia, the journal that we began with stays ours. */
static uint64_t find_agent(const struct target *target)
{
	uint64_t first = 0;
	vec_for_each(mapped, &target->modules) {
		uint64_t agent = mapped_export(mapped, WIRE_AGENT_SYMBOL);
		if (agent && (!first || agent == target->agent))
			first = agent;
	}
	return first;
}

static uint64_t read_library_kb(const struct target *target)
{
	return proc_number(target->pid, target->living_tid, "status", "\nVmLib:", UINT64_MAX);
}

static int update_modules(struct target *target, const struct maps *earlier, struct error *err)
{
	uint64_t hash = hash_code_mappings(&target->maps);
	if (hash == target->code_hash)
		return 0;
	int status = list_modules(target, earlier, err);
	if (status)
		return status;
	target->code_hash = hash;
	target->agent = find_agent(target);
	target->revision++;
	return 0;
}

int target_read_maps(struct target *target, struct error *err)
{
	if (!find_living_thread(target))
		return say_ended(target, err);
	uint64_t library_kb = read_library_kb(target);
	struct maps earlier = target->maps;
	target->maps = (struct maps){ 0 };
	int status = maps_read(&target->maps, target->pid, target->living_tid);
	if (status || target_has_ended(target))
		status = error_set(err, -EAGAIN, "cannot read the mappings of process %d",
		                   target->pid);
	else
		status = update_modules(target, &earlier, err);
	if (status) {
		maps_free(&target->maps);
		target->maps = earlier;
		return target_has_ended(target) ? say_ended(target, err) : status;
	}
	maps_free(&earlier);
	target->library_kb = library_kb;
	target->maps_read_ns = monotonic_ns();
	return 0;
}

int target_refresh(struct target *target, struct error *err)
{
	bool is_fresh = monotonic_ns() - target->maps_read_ns < MAPS_AGE_MAX_NS &&
	                read_library_kb(target) == target->library_kb;
	if (target_has_ended(target))
		return say_ended(target, err);
	return is_fresh ? 0 : target_read_maps(target, err);
}

static int open_memory(struct target *target, int access, struct error *err)
{
	struct proc_stat stat;
	if (!find_living_thread(target) || proc_stat(target->pid, target->living_tid, &stat))
		return error_set(err, -ESRCH, "there is no process %d", target->pid);
	/* The descriptor would stay bound to the parent's memory, past the child's exec. */
	if (stat.code_start && proc_share_memory(target->living_tid, stat.parent))
		return error_set(err, -EAGAIN, "process %d still runs in its parent's memory",
		                 target->pid);
	target->memory_fd = proc_open(target->pid, target->living_tid, "mem", access);
	/* Under Yama, its mappings and its files may be all that can be had. */
	if (target->memory_fd >= 0 || (access == O_RDONLY && target->memory_fd == -EACCES))
		return 0;
	return error_set(err, target->memory_fd, "cannot open the memory of process %d: %s",
	                 target->pid, strerror(-target->memory_fd));
}

static int open_target(pid_t pid, int access, struct module_cache *cache, struct target **out,
                       struct error *err)
{
	struct target *target = NEW(struct target, 1);
	*target = (struct target){ .pid = pid, .living_tid = pid, .memory_fd = -1, .cache = cache };
	int status = open_memory(target, access, err);
	if (!status)
		status = target_read_maps(target, err);
	if (status) {
		target_close(target);
		return status;
	}
	target->trail = access == O_RDWR ? trail_new(pid) : NULL;
	*out = target;
	return 0;
}

int target_open(pid_t pid, struct module_cache *cache, struct target **out, struct error *err)
{
	return open_target(pid, O_RDWR, cache, out, err);
}

int target_open_to_read(pid_t pid, struct module_cache *cache, struct target **out,
                        struct error *err)
{
	return open_target(pid, O_RDONLY, cache, out, err);
}

void target_close(struct target *target)
{
	if (!target)
		return;
	if (target->memory_fd >= 0)
		close(target->memory_fd);
	frame_tables_free(target->frame_tables);
	trail_free(target->trail);
	maps_free(&target->maps);
	vec_free(&target->modules);
	free(target);
}
