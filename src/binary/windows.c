/* Chooses the instructions that a probe's jump replaces. */
#include "binary/survey.h"
#include "binary/x86_64/abi.h"
#include "binary/x86_64/detour.h"

static struct window refuse(enum obstacle obstacle)
{
	return (struct window){ .obstacle = obstacle };
}

static struct window window_between(const struct module *module, uint64_t start, uint64_t end)
{
	for (uint64_t address = start + 1; address < end; address++)
		if (survey_marks(module, address) & MARK_ENTERED)
			return refuse(OBSTACLE_BRANCH_TARGET);
	if (start % ABI_PAGE_BYTES + DETOUR_JUMP_BYTES > ABI_PAGE_BYTES)
		return refuse(OBSTACLE_CROSSES_PAGE);
	return (struct window){ .start = start, .length = end - start };
}

static struct instruction instruction_at(const struct module *module, uint64_t address)
{
	struct instruction instruction;
	if (!instruction_decode(module_code(module, address), address, &instruction))
		return (struct instruction){ .kind = INSTRUCTION_ALIEN };
	return instruction;
}

static bool can_precede_call(const struct module *module, uint64_t address)
{
	enum instruction_kind kind = instruction_at(module, address).kind;
	return (kind == INSTRUCTION_PLAIN || kind == INSTRUCTION_BRANCH) &&
	       !instruction_reads_below_stack(module_code(module, address));
}

/* What is wrong with the call itself, wherever its window lies. */
static enum obstacle call_obstacle(struct module *module, const struct function *function,
                                   const struct call_site *site)
{
	const struct facts *facts = survey_facts(module, function);
	if (facts->is_undecodable)
		return OBSTACLE_UNDECODABLE;
	enum obstacle obstacle = callee_obstacle(module, site);
	if (obstacle || site->import)
		return obstacle;
	if (site->target) {
		const struct function *callee = module_function_at(module, site->target);
		return callee && callee->whole->start == site->target ? OBSTACLE_NONE
		                                                      : OBSTACLE_NO_FUNCTION;
	}
	struct slice code = module_code(module, site->address);
	if (facts->uses_tls_descriptor && instruction_may_call_tls_descriptor(code))
		return OBSTACLE_NO_FUNCTION;
	return instruction_reads_below_stack(code) ? OBSTACLE_UNMOVABLE : OBSTACLE_NONE;
}

struct window window_of_call(struct module *module, const struct function *function,
                             const struct call_site *site)
{
	enum obstacle obstacle =
		function ? call_obstacle(module, function, site) : OBSTACLE_NO_FUNCTION;
	if (obstacle)
		return refuse(obstacle);
	uint64_t start = site->address;
	while (site->end - start < DETOUR_JUMP_BYTES) {
		uint64_t previous = survey_previous(module, function, start);
		if (!previous)
			return refuse(OBSTACLE_NO_ROOM);
		if (survey_marks(module, start) & MARK_ENTERED)
			return refuse(OBSTACLE_BRANCH_TARGET);
		if (!can_precede_call(module, previous))
			return refuse(OBSTACLE_UNMOVABLE);
		start = previous;
	}
	return window_between(module, start, site->end);
}

static bool is_called(const struct module *module, const struct function *function)
{
	const struct frame *frame = frame_at(&module->frames, function->start);
	if (function->whole != function)
		return false;
	if (frame)
		return frame->start == function->start && frame->is_called;
	return function->start != module->file.header.e_entry;
}

/* Nothing runs the padding after a jump or a return, so the window may spill into it. */
static struct window spill_into_padding(struct module *module, const struct function *function,
                                        uint64_t start, uint64_t end)
{
	while (end - start < DETOUR_JUMP_BYTES) {
		struct instruction padding = instruction_at(module, end);
		const struct function *owner = module_function_at(module, end);
		if (padding.kind != INSTRUCTION_PADDING || (owner && owner != function))
			return refuse(OBSTACLE_NO_ROOM);
		end += padding.length;
	}
	return window_between(module, start, end);
}

static enum obstacle entry_call_obstacle(struct module *module, uint64_t end)
{
	const struct call_site *site = site_returning_to(module, end);
	return site ? callee_obstacle(module, site) : OBSTACLE_UNDECODABLE;
}

static struct window window_from(struct module *module, const struct function *function,
                                 uint64_t start)
{
	uint64_t end = start;
	while (end - start < DETOUR_JUMP_BYTES) {
		if (end >= function->end)
			return refuse(OBSTACLE_NO_ROOM);
		struct instruction instruction = instruction_at(module, end);
		enum instruction_kind kind = instruction.kind;
		if (kind == INSTRUCTION_PINNED || kind == INSTRUCTION_LANDING ||
		    instruction_reads_below_stack(module_code(module, end)))
			return refuse(OBSTACLE_UNMOVABLE);
		end += instruction.length;
		if (kind == INSTRUCTION_JUMP || kind == INSTRUCTION_RETURN)
			return spill_into_padding(module, function, start, end);
		if (kind == INSTRUCTION_CALL && end - start < DETOUR_JUMP_BYTES)
			return refuse(OBSTACLE_NO_ROOM);
		if (kind == INSTRUCTION_CALL && entry_call_obstacle(module, end))
			return refuse(entry_call_obstacle(module, end));
	}
	return window_between(module, start, end);
}

struct window window_of_entry(struct module *module, const struct function *function)
{
	const struct facts *facts = survey_facts(module, function);
	if (!module_is_decodable(module) || facts->is_undecodable)
		return refuse(OBSTACLE_UNDECODABLE);
	if (!is_called(module, function))
		return refuse(OBSTACLE_NO_FUNCTION);
	if (facts->as_callee)
		return refuse(facts->as_callee);

	struct instruction first = instruction_at(module, function->start);
	uint64_t start = function->start + (first.kind == INSTRUCTION_LANDING ? first.length : 0);
	/* Each turn of a loop that starts here would pass for a new call. */
	if ((survey_marks(module, function->start) | survey_marks(module, start)) & MARK_LOOP_HEAD)
		return refuse(OBSTACLE_BRANCH_TARGET);
	return window_from(module, function, start);
}
