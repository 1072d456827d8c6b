#include "node/outside/requests/throttling.h"

#include "base/units.h"

#define NOTABLE_NS NS_PER_MS

static bool can_run(const struct tap_scheduling *event)
{
	return event->message.type == TAP_WAKE || !event->state ||
	       (event->message.flags & TAP_PREEMPTED);
}

void throttling_note_scheduling(struct flows *flows, const struct tap_scheduling *event,
                                int64_t time_ns)
{
	struct server_thread *thread =
		registry_get(&flows->threads, registry_key(event->message.task.tid));
	if (!thread)
		return;
	if (!can_run(event)) /* so no request was waiting for it */
		thread->throttling = (struct throttling){ 0 };
	else if ((event->message.flags & TAP_THROTTLED) && !thread_owed_request(thread))
		thread->throttling.since_ns = thread->throttling.since_ns ?: time_ns;
}

void throttling_note_running(struct moment now)
{
	struct throttling *throttling = &now.thread->throttling;
	if (throttling->since_ns)
		throttling->total_ns += now.ns - throttling->since_ns;
	throttling->since_ns = 0;
}

void throttling_note_request(struct moment now)
{
	struct flow_counts *counts = &now.flows->counts;
	int64_t held_ns = now.thread->throttling.total_ns;
	now.thread->throttling.total_ns = 0;
	if (held_ns < NOTABLE_NS)
		return;
	counts->throttled_reads++;
	counts->longest_throttling_ns = MAX(counts->longest_throttling_ns, held_ns);
}
