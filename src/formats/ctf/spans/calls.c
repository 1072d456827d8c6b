#include "formats/ctf/spans/calls.h"

#include "base/text.h"
#include "base/units.h"
#include "formats/ctf/spans/requests.h"

#define SKIPPED_FRAMES_MAX 1024 /* by one longjmp or exception */

static bool is_entry(const struct ctf_event *event)
{
	return event->name == SYMBOL("lttng_ust_cyg_profile:func_entry") ||
	       event->name == SYMBOL("lttng_ust_cyg_profile_fast:func_entry");
}

bool is_call_event(const struct ctf_event *event)
{
	return is_entry(event) || event->name == SYMBOL("lttng_ust_cyg_profile:func_exit") ||
	       event->name == SYMBOL("lttng_ust_cyg_profile_fast:func_exit");
}

/* The call that an exit ends; the fast variant's has no address. */
static uint32_t find_exited(const struct calls *calls, uint32_t innermost, uint64_t address)
{
	uint32_t index = innermost;
	for (size_t depth = 0; index != SPAN_NONE && depth < SKIPPED_FRAMES_MAX; depth++) {
		if (!address || calls->list.items[index].address == address)
			return index;
		index = calls->list.items[index].span.parent;
	}
	return SPAN_NONE;
}

static void set_innermost(struct calls *calls, struct origin origin, uint32_t index)
{
	if (index == SPAN_NONE)
		map_remove(&calls->innermost, origin.pid, origin.tid);
	else
		map_set(&calls->innermost, origin.pid, origin.tid, index);
}

void calls_add(struct calls *calls, const struct ctf_event *event, struct origin origin)
{
	calls->lacks_threads |= !origin.tid;
	uint64_t address = field_int(event->payload, "addr", 0);
	uint32_t innermost = map_get(&calls->innermost, origin.pid, origin.tid);
	if (is_entry(event)) {
		struct call call = { origin_begin_span(origin, event->time_ns, calls->list.count),
			             address, origin.pid };
		call.span.parent = innermost;
		set_innermost(calls, origin, calls->list.count);
		vec_push(&calls->list, call);
		return;
	}

	uint32_t exited = find_exited(calls, innermost, address);
	if (exited == SPAN_NONE) {
		calls->stray_exits++;
		return;
	}
	span_finish(&calls->list.items[exited].span, event->time_ns);
	set_innermost(calls, origin, calls->list.items[exited].span.parent);
}

void calls_cut(struct calls *calls)
{
	map_clear(&calls->innermost);
}

/* A call that never returned was last seen alive in its callees. */
static void extend_unfinished(struct calls *calls)
{
	for (size_t i = calls->list.count; i--;) {
		const struct span *span = &calls->list.items[i].span;
		if (span->parent == SPAN_NONE)
			continue;
		struct span *caller = &calls->list.items[span->parent].span;
		caller->end_ns = MAX(caller->end_ns, span->end_ns);
	}
}

void calls_finish(struct calls *calls, const char *operation, struct span_batch *out,
                  struct warnings *warnings)
{
	if (calls->lacks_threads)
		warnings_add(warnings, "function events without a thread were taken to be of one; "
		                       "record the vtid context (lttng add-context)");
	if (calls->stray_exits)
		warnings_add(warnings, "skipped %s function exit%s without an entry",
		             count_text(calls->stray_exits).text, plural(calls->stray_exits));
	extend_unfinished(calls);
	vec_for_each(call, &calls->list)
		call->span.name = images_name(&calls->images, call->pid, call->address, warnings);
	requests_from_calls(calls->list.items, calls->list.count, operation, out, warnings);

	vec_free(&calls->list);
	map_free(&calls->innermost);
	images_free(&calls->images);
}
