#include "runtime/agent/advised_calls.h"

#include "runtime/weave/weave.h"

/* A call that longjmp or an exception has skipped ends at the next sign of life from further out,
 * with no result. */
static void end_calls_within(uint64_t stack, const uint64_t *result)
{
	while (weaver_held() && thread.awaited &&
	       thread.weaver->awaited[thread.awaited - 1].stack <= stack) {
		struct awaited_call call = thread.weaver->awaited[--thread.awaited];
		if (result && call.stack == stack)
			weave_put_result(call.occurrence, call.function, *result);
		weave_end(call.occurrence);
	}
}

void advised_call_enter(void *context)
{
	struct advised_call *call = context;
	end_calls_within(call->stack - call->is_tail_call, NULL);
	occurrence_id occurrence = weave_begin_call(call->function, call->arguments);
	if (!occurrence)
		return;
	call->is_awaited = call->will_be_seen_out && thread.awaited < AWAITED_CALLS_MAX;
	if (call->is_awaited) {
		thread.weaver->awaited[thread.awaited++] =
			(struct awaited_call){ call->stack, occurrence, call->function };
	} else {
		occurrence_release(thread.weaver, occurrence);
		weaver_miss();
	}
}

void advised_call_return(void *context)
{
	const struct advised_call *call = context;
	end_calls_within(call->stack, &call->result);
}
