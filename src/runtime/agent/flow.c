#include "runtime/agent/flow.h"

#include "runtime/agent/luggage.h"
#include "runtime/agent/probe.h"
#include "runtime/pulse.h"

struct flow flow_current(void)
{
	return (struct flow){ thread.position.request, thread.origin };
}

void flow_switch(const struct flow *flow)
{
	pulse_pass(STINT_LEFT);
	if (thread.depth)
		probes_close_all();
	if (UNLIKELY(queries_are_installed()))
		luggage_switch(&flow->origin);
	thread.position = (struct position){
		.request = flow->request,
		.cursor.span = flow->request.recorded ? flow->origin.root : 0,
	};
	thread.origin = flow->origin;
	flow_measure(WIRE_READING_FIRST);
}

struct request flow_request_of(struct wire_trace trace, bool is_recorded)
{
	if (!is_recorded || !(trace.high | trace.low))
		return (struct request){ .trace = UNRECORDED_TRACE };
	uint8_t sample_depth = wire_sample_depth(trace);
	return (struct request){ .trace = trace,
		                 .sample_depth = sample_depth,
		                 .recorded = true,
		                 .is_measured = usage_is_wanted(sample_depth) };
}

static uint8_t shift_of(uint8_t gate)
{
	return gate && gate <= WIRE_SAMPLE_DEPTH_MAX + 1 ? gate - 1 : 0;
}

/* By lot and not by count, which would fall into step with a client's rounds. */
bool flow_wins_next_lot(uint8_t gate)
{
	uint64_t lot = wire_mix(thread.lots + 1 + thread.next_id * 0x9e3779b97f4a7c15);
	return !(lot & ((UINT64_C(1) << shift_of(gate)) - 1));
}

uint8_t flow_draw_request(struct request *request, uint8_t gate)
{
	bool is_drawn = flow_wins_next_lot(gate) && may_record_requests();
	thread.lots++;
	*request = flow_request_of(is_drawn ? thread_new_trace() : UNRECORDED_TRACE, is_drawn);
	return shift_of(gate);
}

struct wire_letter flow_letter(uint64_t message)
{
	return (struct wire_letter){
		.trace = thread.position.request.trace,
		.parent = message,
		.parcel = luggage_send(),
		.root = thread.origin.root,
		.fd = thread.origin.fd,
		.is_recorded = thread.position.request.recorded,
	};
}

/* NULL if there is nothing to write. Threads that share a channel may leave a torn request. */
static struct wire_record *start_record(const struct request *request, uint64_t header, size_t size)
{
	struct wire_trace trace = request->trace;
	if (!request->recorded || !(trace.high | trace.low))
		return NULL;
	if (!thread_make_room()) {
		record_drop(trace);
		return NULL;
	}
	struct wire_record *record = record_start(header, size);
	record->trace = trace;
	return record;
}

static void record_short(const struct request *request, uint64_t header, uint64_t span,
                         uint64_t word)
{
	struct wire_record *record =
		span && word ? start_record(request, header, WIRE_SHORT_RECORD) : NULL;
	if (!record)
		return;
	record->span = span;
	record->ticks = word;
	wire_commit(&thread.writer, WIRE_SHORT_RECORD);
}

uint64_t flow_begin_span(const struct request *request, uint64_t header, uint64_t parent,
                         uint64_t ticks)
{
	struct wire_record *record = ticks ? start_record(request, header, sizeof(*record)) : NULL;
	if (!record)
		return 0;
	uint64_t span = thread.next_id++;
	record->span = span;
	record->ticks = ticks;
	record->parent = parent;
	wire_commit(&thread.writer, sizeof(*record));
	return span;
}

void flow_end_span(const struct request *request, uint64_t span, uint8_t flags, uint64_t ticks)
{
	record_short(request, WIRE_HEADER(.type = WIRE_END, .flags = flags), span, ticks);
}

void flow_record_value(const struct request *request, uint64_t span, enum wire_value which,
                       uint64_t value)
{
	record_short(request, WIRE_HEADER(.type = WIRE_INT, .flags = WIRE_PROBED, .point = which),
	             span, value);
}

uint64_t flow_begin_message(uint64_t header)
{
	const struct request *request = &thread.position.request;
	return flow_begin_span(request, header | WIRE_HEADER(.type = WIRE_MESSAGE),
	                       thread.position.cursor.span, flow_ticks(request));
}

void flow_record_reply(const struct request *request, uint64_t span, uint64_t waiter,
                       uint64_t ticks)
{
	struct wire_record *record =
		span && ticks
			? start_record(request, WIRE_HEADER(.type = WIRE_REPLY), sizeof(*record))
			: NULL;
	if (!record)
		return;
	record->span = span;
	record->ticks = ticks;
	record->parent = waiter;
	wire_commit(&thread.writer, sizeof(*record));
}
