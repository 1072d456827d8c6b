#include "inject/islands.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include "inject/borrow.h"
#include "inject/trail.h"

#define ISLAND_BYTES (256 << 10)
/* Less than a jump reaches, so that moved instructions also reach the module's data. */
#define REACH_BYTES (UINT64_C(3) << 29)
#define LOWEST_ADDRESS (1 << 20)
#define HEAP_RESERVE_BYTES (UINT64_C(256) << 30)
#define STACK_MARGIN_BYTES (16 << 20)
#define ATTEMPTS 4

/* What the heap and the main stack may grow into. */
struct reserved {
	uint64_t heap_start, heap_end, stack_start;
};

struct mapping_request {
	uint64_t address;
	long result;
};

static uint64_t distance(uint64_t address, const struct mapped_module *module)
{
	return MAX(address + ISLAND_BYTES, module->end) - MIN(address, module->start);
}

bool island_reaches(uint64_t address, const struct mapped_module *module)
{
	return distance(address, module) < REACH_BYTES;
}

static struct reserved find_reserved(const struct target *target)
{
	struct proc_stat stat = { 0 };
	proc_stat(target->pid, target->living_tid, &stat);
	const struct mapping *heap = maps_named(&target->maps, "[heap]");
	const struct mapping *stack = maps_named(&target->maps, "[stack]");
	uint64_t stack_bytes = proc_stack_limit(target->pid) + STACK_MARGIN_BYTES;
	return (struct reserved){
		.heap_start = stat.heap_start,
		.heap_end = (heap ? heap->end : stat.heap_start) + HEAP_RESERVE_BYTES,
		.stack_start = stack ? stack->end - stack_bytes : UINT64_MAX,
	};
}

static bool is_reserved(const struct reserved *reserved, uint64_t address)
{
	uint64_t end = address + ISLAND_BYTES;
	return (end > reserved->heap_start && address < reserved->heap_end) ||
	       end > reserved->stack_start;
}

/* The nearest end of a gap; or 0. */
static uint64_t choose_address(const struct target *target, const struct mapped_module *module)
{
	struct reserved reserved = find_reserved(target);
	uint64_t best = 0, gap_start = LOWEST_ADDRESS;
	vec_for_each(mapping, &target->maps.mappings) {
		uint64_t ends[] = { gap_start, mapping->start - ISLAND_BYTES };
		bool is_wide = mapping->start >= gap_start + ISLAND_BYTES;
		for (size_t i = 0; is_wide && i < ARRAY_LEN(ends); i++) {
			if (island_reaches(ends[i], module) && !is_reserved(&reserved, ends[i]) &&
			    (!best || distance(ends[i], module) < distance(best, module)))
				best = ends[i];
		}
		gap_start = MAX(gap_start, mapping->end);
	}
	return best;
}

static int map_there(struct borrowed *thread, void *context, struct error *err)
{
	(void)err;
	struct mapping_request *request = context;
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
	request->result = borrowed_system_call(
		thread, SYS_mmap,
		ARGUMENTS(request->address, ISLAND_BYTES, PROT_READ | PROT_EXEC, flags, -1, 0));
	return 0;
}

int island_map(struct target *target, const struct mapped_module *module, struct wire_island *out,
               struct error *err)
{
	/* The target may take the gap first. */
	struct mapping_request request = { .result = -EEXIST };
	for (size_t i = 0; i < ATTEMPTS && request.result == -EEXIST; i++) {
		int status = target_read_maps(target, err);
		if (status)
			return status;
		request.address = choose_address(target, module);
		if (!request.address)
			return -ENOSPC;
		status = borrow_thread(target, USE_SYSTEM_CALLS, map_there, &request, err);
		if (status)
			return status;
	}
	if (request.result < 0)
		return error_set(err, request.result == -EEXIST ? -EAGAIN : (int)request.result,
		                 "process %d cannot map memory for probes: %s", target->pid,
		                 strerror((int)-request.result));
	*out = (struct wire_island){ .address = request.result, .size = ISLAND_BYTES };
	trail_add_mapping(target, "detours", out->address, out->size);
	return 0;
}
