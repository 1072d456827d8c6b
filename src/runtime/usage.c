#include "runtime/usage.h"

#include <errno.h>
#include <string.h>

#include "runtime/agent/agent.h"

bool usage_is_permitted(void)
{
	uint64_t identity = wire_load(process.identity);
	union wire_plea plea = {
		.serial = identity_serial(identity),
		.filters = wire_load(&agent.filters.begun),
		.is_watched =
			agent.originals[WIRE_HOOK_prctl] && agent.originals[WIRE_HOOK_syscall],
	};
	/* Once the node has left, so have the hooks that watch for filters. */
	if (!identity || identity == PROCESS_JOINING || !agent_may_call_system() ||
	    !lease_holds(wire_ticks(process.clock)))
		return false;

	struct wire_process *own = &process.region->processes[identity_slot(identity)];
	if (wire_load(&own->plea) != plea.bits)
		wire_store(&own->plea, plea.bits);
	return wire_load(&own->granted_plea) == plea.bits;
}

static bool read_usage(struct wire_usage *out)
{
	int saved_errno = errno;
	bool is_read = usage_is_permitted() && wire_usage_read(out);
	errno = saved_errno;
	return is_read;
}

/* Reading the CPU clock can end the thread's time slice. That wait is the span's, so the time is
 * taken on the outer side of the calls. */
void usage_record(enum wire_reading reading, struct wire_trace trace, uint64_t span)
{
	if (!thread_make_room()) {
		record_drop(trace);
		return;
	}
	uint64_t before_ticks = wire_ticks(process.clock);
	struct wire_usage usage = { 0 };
	if (!read_usage(&usage))
		reading = WIRE_READING_MISSED;

	struct wire_record *record =
		record_start(WIRE_HEADER(.type = WIRE_USAGE, .point = reading), WIRE_USAGE_RECORD);
	record->trace = trace;
	record->span = span;
	record->ticks = reading == WIRE_READING_FIRST ? before_ticks : wire_ticks(process.clock);
	memcpy((char *)record + WIRE_SHORT_RECORD, &usage, sizeof(usage));
	wire_commit(&thread.writer, WIRE_USAGE_RECORD);
}
