#include "node/outside/hot_spots.h"

#include "node/call_span.h"

/* The leader of a weighted majority vote among a function's places. */
struct hot_spot {
	struct hunt_frame frames[2]; /* the function, and what it has called */
	size_t depth;
	struct source_line jit_source;
	int64_t lead_ns;
};

void hot_spots_free(struct hot_spots *spots)
{
	registry_for_each(struct hot_spot, spot, &spots->by_function)
		free(spot);
	registry_free(&spots->by_function);
}

static struct registry_key key_of(struct frame frame)
{
	return (struct registry_key){ frame.service->hash, frame.name->hash };
}

void hot_spots_add(struct hot_spots *spots, const struct symbol *service,
                   const struct named_stack *stack, int64_t weight_ns)
{
	size_t own = stack_innermost_own(stack);
	if (own == stack->depth)
		return;
	const struct hunt_frame *frame = &stack->frames[own];
	struct registry_key key = key_of((struct frame){ service, frame->name });
	struct hot_spot *spot = registry_get(&spots->by_function, key);
	if (!spot) {
		spot = NEW(struct hot_spot, 1);
		registry_put(&spots->by_function, key, spot);
	}
	size_t depth = MIN(stack->depth - own, ARRAY_LEN(spot->frames));
	bool agrees = spot->depth == depth && spot->frames[0].code.address == frame->code.address;
	spot->lead_ns += agrees ? weight_ns : -weight_ns;
	if (spot->lead_ns >= 0 && spot->depth)
		return;
	*spot = (struct hot_spot){ .depth = depth,
		                   .jit_source = stack->jit_source,
		                   .lead_ns = -spot->lead_ns };
	memcpy(spot->frames, frame, depth * sizeof(*frame));
}

static const struct symbol *callee_of(const struct named_stack *stack, size_t level)
{
	const struct hunt_frame *caller = &stack->frames[level];
	if (level + 1 == stack->depth || caller[1].is_own || !caller->code.module)
		return NULL;
	return code_library_call(caller->code, caller[1].code) ?: caller[1].name;
}

void finding_describe_spot(struct finding *finding, const struct named_stack *stack, size_t level)
{
	struct code code = stack->frames[level].code;
	struct source_place place = { 0 };
	if (code.module)
		place = source_at(code.module, code.address);
	else if (level == stack_innermost_own(stack))
		place.line = stack->jit_source;
	finding->is_function = true;
	finding->file = place.line.file;
	finding->line = place.line.line;
	finding->within = place.inlined_count ? place.inlined[0] : callee_of(stack, level);
}

static const struct hot_spot *spot_of(const struct hot_spots *spots, struct frame frame)
{
	return registry_get(&spots->by_function, key_of(frame));
}

/* It is the function that has asked which the engineer can look at. */
static void blame_caller_of_peer(const struct hot_spots *spots, struct finding *finding)
{
	finding->is_call = true;
	/* An event loop's thread does other work meanwhile, so its states tell nothing. */
	finding->wait = (struct wait_summary){ WAIT_NETWORK, .shares[WAIT_NETWORK] = 1 };
	if (finding->stack_count < 2 || !spot_of(spots, finding->stack[finding->stack_count - 2]))
		return;
	finding->within = finding->blamed.name;
	finding->stack_count--;
	finding->blamed = finding->place.operation = finding->stack[finding->stack_count - 1];
}

static void annotate(const struct hot_spots *spots, struct finding *finding)
{
	finding->is_native = finding->kind != FINDING_SLOW;
	/* A sample does not tell which calls came before and after. */
	finding->after = finding->before = (struct frame){ 0 };
	finding->has_children = false;
	if (is_name_of_call(finding->blamed.name))
		blame_caller_of_peer(spots, finding);
	const struct symbol *peer = finding->within;
	const struct hot_spot *spot = spot_of(spots, finding->blamed);
	if (!spot)
		return;
	struct named_stack stack = { (struct hunt_frame *)spot->frames, spot->depth,
		                     spot->jit_source };
	finding_describe_spot(finding, &stack, 0);
	finding->within = peer ?: finding->within;
}

void hot_spots_annotate(const struct hot_spots *spots, struct report *report)
{
	finding_list merged = { 0 };
	vec_for_each(finding, &report->findings) {
		if (!finding->place.callee.name && finding->kind != FINDING_STALL)
			annotate(spots, finding);
		findings_add(&merged, finding);
	}
	vec_free(&report->findings);
	report->findings = merged;
}
