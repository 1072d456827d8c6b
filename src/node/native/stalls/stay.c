#include "node/native/stalls/stay.h"

bool stay_read(const struct target *target, const struct wire_ring *ring, struct stay *out)
{
	*out = (struct stay){ 0 };
	if (!ring)
		return true;
	if (target_read(target, wire_load(&ring->position), &out->trace, sizeof(out->trace)))
		return false;
	return !stay_is_in_request(out) ||
	       !target_read(target, wire_load(&ring->origin), &out->origin, sizeof(out->origin));
}

bool stay_equals(const struct stay *a, const struct stay *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

struct trace_id stay_trace(const struct stay *stay)
{
	return (struct trace_id){ stay->trace.high, stay->trace.low };
}

bool stay_is_in_request(const struct stay *stay)
{
	return stay->trace.high || stay->trace.low;
}

bool stay_is_recorded(const struct stay *stay)
{
	return stay->trace.high || stay->trace.low > 1;
}

bool stay_owes_answer(const struct stay *stay)
{
	return stay_is_in_request(stay) && !stay->origin.replies && stay->origin.fd != FLOW_OF_TASK;
}
