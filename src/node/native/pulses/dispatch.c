#include "node/native/pulses/dispatch.h"

#include "binary/sites.h"
#include "inject/target_landmarks.h"
#include "node/native/code.h"

/* Of the call that a frame has made. Levels count from the outermost. */
static struct code call_at(const struct target *target, const struct stack *stack, size_t level)
{
	return level < stack->depth
	               ? code_at(target, stack->addresses[stack->depth - 1 - level] - 1)
	               : (struct code){ 0 };
}

static bool is_indirect(struct code call)
{
	const struct call_site *site = site_returning_to(call.module, call.address + 1);
	return site && !site->target && !site->import;
}

static struct dispatch find(const struct target *target, const struct stack *read,
                            const struct stack *wait)
{
	size_t level = 0;
	while (level < MIN(read->depth, wait->depth) &&
	       read->addresses[read->depth - 1 - level] == wait->addresses[wait->depth - 1 - level])
		level++;
	struct code loop = call_at(target, read, level);
	struct code callback = call_at(target, read, level + 1);
	if (!level || !code_is_own(loop) ||
	    loop.function != call_at(target, wait, level).function || !code_is_own(callback) ||
	    !is_indirect(loop))
		return (struct dispatch){ 0 };
	return (struct dispatch){ loop.function, call_at(target, read, level - 1).function,
		                  callback.function, loop.address };
}

bool dispatch_take(struct target *target, struct dispatch *out)
{
	if (!target_has_landmark(target, WIRE_LANDMARK_WAIT))
		return false;
	struct stack read, wait;
	stack_of_landmark(target, WIRE_LANDMARK_READ, &read);
	stack_of_landmark(target, WIRE_LANDMARK_WAIT, &wait);
	*out = find(target, &read, &wait);
	return true;
}

bool dispatch_is_elsewhere(struct dispatch dispatch, const struct target *target,
                           const struct stack *stack)
{
	bool is_in_loop = false;
	for (size_t level = 0; dispatch.loop && level < stack->depth; level++) {
		struct code code = call_at(target, stack, level);
		if (code.function == dispatch.callback ||
		    (code.function == dispatch.loop && code.address == dispatch.call_address))
			return false;
		is_in_loop |= code.function &&
		              (code.function == dispatch.loop || code.function == dispatch.around);
	}
	return is_in_loop;
}
