#include "node/outside/stacks/code_image.h"

#include <elf.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "checkup/procfs.h"
#include "inject/proc.h"
#include "inject/stack.h"
#include "node/outside/stacks/jit_names.h"

#define REFRESH_INTERVAL_NS (50 * NS_PER_MS)

/* As the agent has it: by the name that it was started under, which may be that of a link. */
static bool read_started_name(const struct target *target, char path[static PATH_MAX])
{
	struct buffer vector = { 0 };
	proc_read(target->pid, target->living_tid, "auxv", &vector);
	Elf64_auxv_t entry = { 0 };
	for (size_t at = 0; entry.a_type != AT_EXECFN && at + sizeof(entry) <= vector.length;
	     at += sizeof(entry))
		memcpy(&entry, vector.data + at, sizeof(entry));
	buffer_free(&vector);
	ssize_t length = entry.a_type == AT_EXECFN
	                         ? pread(target->memory_fd, path, PATH_MAX - 1, entry.a_un.a_val)
	                         : 0;
	path[MAX(length, 0)] = '\0';
	return *basename(path) && !strstr(path, "/fd/") && strcmp(basename(path), "exe") != 0;
}

static const struct symbol *name_service(const struct code_image *image,
                                         const struct symbol *fallback)
{
	char path[PATH_MAX];
	if (image->target && !read_started_name(image->target, path))
		return module_name(image->target->modules.items[0].module);
	struct task_status status;
	if (!image->target && task_status_read(image->pid, &status))
		return fallback ?: SYMBOL("unknown");

	struct buffer valid = { 0 };
	utf8_repair(&valid, slice_of(image->target ? basename(path) : status.name));
	const struct symbol *name = symbol_intern(buffer_slice(&valid));
	buffer_free(&valid);
	return name;
}

static bool has_argument(pid_t pid, const char *word)
{
	struct buffer line = { 0 };
	proc_read(pid, pid, "cmdline", &line);
	bool has = line.length && memmem(line.data, line.length, word, strlen(word));
	buffer_free(&line);
	return has;
}

struct code_image *code_image_open(pid_t pid, struct module_cache *cache,
                                   const struct symbol *fallback)
{
	struct code_image *image = NEW(struct code_image, 1);
	image->user_count = 1;
	image->pid = pid;
	int rc = target_open_to_read(pid, cache, &image->target, &image->refusal);
	image->has_ended = rc == -ESRCH;
	image->may_open_later = rc == -EAGAIN;
	image->may_inline = !has_argument(pid, "--no-turbo-inlining");
	image->service = name_service(image, fallback);
	if (image->target)
		image->ownership = ownership_of(image->target);
	return image;
}

void code_image_release(struct code_image *image)
{
	if (!image || --image->user_count)
		return;
	target_close(image->target);
	perf_map_free(&image->perf_map);
	free(image);
}

static void refresh(struct code_image *image)
{
	if (monotonic_ns() - image->refreshed_ns < REFRESH_INTERVAL_NS)
		return;
	target_refresh(image->target, &(struct error){ 0 });
	perf_map_refresh(&image->perf_map, image->pid);
	image->refreshed_ns = monotonic_ns();
}

static struct hunt_frame name_frame(struct code_image *image, uint64_t address,
                                    struct source_line *jit_source)
{
	struct code code = code_at(image->target, address);
	if (code.function)
		return (struct hunt_frame){ code.function->name,
			                    ownership_covers(&image->ownership, code), code };
	const char *text = perf_map_name(&image->perf_map, address);
	if (!text) {
		const struct mapping *mapping = maps_at(&image->target->maps, address);
		image->has_met_unnamed_code |= mapping && !mapping->inode && !*mapping->name;
		return (struct hunt_frame){ .code = code };
	}
	struct jit_name jit = jit_name_parse(slice_of(text));
	image->has_met_optimiser |= jit.is_own && slice_starts_with(slice_of(text), "JS:*");
	*jit_source = jit.is_own ? jit.source : *jit_source;
	return (struct hunt_frame){ jit.name, .is_own = jit.is_own };
}

/* Around a program's own JIT code, the native functions are those of its runtime. */
static void disown_runtime(struct code_image *image, struct named_stack *stack)
{
	bool has_own_jit_code = false;
	for (size_t i = 0; i < stack->depth; i++)
		has_own_jit_code |= stack->frames[i].is_own && !stack->frames[i].code.module;
	for (size_t i = 0; has_own_jit_code && i < stack->depth; i++)
		stack->frames[i].is_own &= !stack->frames[i].code.module;

	for (size_t i = stack->depth; i-- && (!stack->frames[i].is_own || !has_own_jit_code);) {
		const struct symbol *name = stack->frames[i].name;
		image->has_met_interpreter |= name == SYMBOL("Builtins_InterpreterEntryTrampoline");
	}
}

struct named_stack code_image_name_stack(struct code_image *image, const struct tap_stack *copy)
{
	if (!image->target)
		return (struct named_stack){ 0 };
	refresh(image);
	struct stack_copy taken = { .start = copy->start,
		                    .bytes = { (const char *)copy->bytes, copy->length } };
	_Static_assert(sizeof(taken.registers) == sizeof(copy->registers), "as DWARF has them");
	memcpy(taken.registers, copy->registers, sizeof(taken.registers));
	struct stack stack;
	stack_unwind_copy(image->target, &taken, &stack);

	struct named_stack named = { NEW(struct hunt_frame, stack.depth), .depth = stack.depth };
	for (size_t level = 0; level < stack.depth; level++) {
		size_t index = stack.depth - 1 - level;
		/* A return address lies behind its call, and may be in the next function. */
		named.frames[level] =
			name_frame(image, stack.addresses[index] - (index > 0), &named.jit_source);
	}
	if (image->perf_map.entries.count)
		disown_runtime(image, &named);
	return named;
}

static void warn_of_perf_map(const struct code_image *image, struct warnings *warnings)
{
	const struct perf_map *map = &image->perf_map;
	const char *service = image->service->text;
	if (map->refusal)
		warnings_add(warnings, "%s: its perf map is not read, as %s", service,
		             map->refusal);
	else if (!map->was_found && image->has_met_unnamed_code)
		warnings_add(
			warnings,
			"%s runs code that was compiled just in time, which has no names without "
			"/tmp/perf-PID.map; start Node.js with --perf-basic-prof, or Java with "
			"-XX:+PreserveFramePointer and then run `jcmd PID Compiler.perfmap`",
			service);
	if (map->bad_lines)
		warnings_add(warnings, "%s: %s line%s of its perf map could not be read", service,
		             count_text(map->bad_lines).text, plural(map->bad_lines));
	if (map->is_full)
		warnings_add(warnings, "%s: its perf map is too large, so newer code has no names",
		             service);
	if (image->has_met_interpreter)
		warnings_add(warnings,
		             "%s: a function that V8 still interprets counts as its caller; to "
		             "name those too, start Node.js with --interpreted-frames-native-stack",
		             service);
	if (image->has_met_optimiser && image->may_inline)
		warnings_add(warnings,
		             "%s: a function that V8 has inlined counts as its caller; to name "
		             "those too, start Node.js with --no-turbo-inlining",
		             service);
}

void code_image_warn(const struct code_image *image, struct warnings *warnings)
{
	if (image->target)
		warn_of_perf_map(image, warnings);
	else if (!image->has_ended)
		warnings_add(
			warnings,
			"%s: %s. So its waits are seen, but not its functions; that takes root, "
			"or CAP_SYS_PTRACE",
			image->service->text, image->refusal.message);
}
