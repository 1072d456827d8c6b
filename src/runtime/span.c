#include "runtime/span.h"

#include "runtime/pulse.h"
#include "runtime/sites.h"
#include "runtime/usage.h"
#include "runtime/weave/headers.h"
#include "runtime/weave/strand.h"
#include "wire/traceparent.h"

#define OUT_OF_LINE __attribute__((noinline)) static

ALWAYS_INLINE void activate(struct span *span, uint64_t state, uint64_t id)
{
	span->state = state;
	span->id = id;
	span->serial = identity_serial(thread.identity);
	span->trace = thread.position.request.trace;
}

ALWAYS_INLINE void descend(struct span *span, struct cursor outer, uint64_t id)
{
	span->outer.cursor = outer;
	thread.position.cursor = cursor_within(outer, id);
}

/* Records a begin or an instant at the thread's position, and returns its id. Without room the span
 * still goes on, and the node sets the whole request aside. */
ALWAYS_INLINE uint64_t record_begin(uint64_t header, enum wire_clock clock, bool has_room)
{
	const struct position *position = &thread.position;
	if (!has_room) {
		record_drop(position->request.trace);
		return thread.next_id++;
	}
	uint64_t ticks = wire_ticks(clock);
	header |= WIRE_HEADER(.flags = 1) * (position->cursor.level & LEVEL_DETACHED);
	struct wire_record *record = record_start(header, sizeof(*record));
	uint64_t id = thread.next_id++;
	record->ticks = ticks;
	record->span = id;
	record->parent = position->cursor.span;
	record->trace = position->request.trace;
	wire_commit(&thread.writer, sizeof(*record));
	return id;
}

ALWAYS_INLINE void open_span(struct span *span, uint64_t header, enum wire_clock clock,
                             bool has_room)
{
	uint64_t id = record_begin(header | WIRE_HEADER(.type = WIRE_BEGIN), clock, has_room);
	activate(span, SPAN_RECORDED | SPAN_OPEN, id);
	descend(span, thread.position.cursor, id);
}

static void start_measuring(struct span *span)
{
	if (LIKELY(!thread.position.request.is_measured))
		return;
	span->state |= SPAN_MEASURED;
	usage_record(WIRE_READING_FIRST, span->trace, span->id);
}

OUT_OF_LINE void open_slowly(struct span *span, uint64_t header)
{
	open_span(span, header, process.clock, thread_make_room());
	start_measuring(span);
	thread_release();
}

/* A span within the thread's present request, which is being recorded. */
ALWAYS_INLINE void begin_child(struct span *span, uint64_t header)
{
	if (!thread_acquire()) {
		record_drop(thread.position.request.trace);
	} else if (thread_is_swift() && LIKELY(!thread.position.request.is_measured)) {
		open_span(span, header, WIRE_CLOCK_TSC, true);
		thread_release();
	} else {
		open_slowly(span, header);
	}
}

OUT_OF_LINE void add_instant(struct span *span, uint32_t point)
{
	if (!thread_acquire()) {
		record_drop(thread.position.request.trace);
		return;
	}
	uint64_t header = WIRE_HEADER(.type = WIRE_INSTANT, .point = point);
	activate(span, SPAN_RECORDED, record_begin(header, process.clock, thread_make_room()));
	thread_release();
}

ALWAYS_INLINE void record_site(struct span *span, const struct pythia_site *site, uint32_t point,
                               uint8_t gate)
{
	const struct request *request = &thread.position.request;
	if (UNLIKELY(!request->recorded || !wire_gate_admits(gate, request->sample_depth)))
		return;
	if (UNLIKELY(site->kind == PYTHIA_SITE_EVENT))
		add_instant(span, point);
	else
		begin_child(span, WIRE_HEADER(.point = point));
}

OUT_OF_LINE FLATTEN void advise(struct span *span, const struct pythia_site *site, uint32_t point)
{
	if (!thread_acquire()) {
		weaver_miss();
		return;
	}
	span->occurrence = weave_begin(point, site->kind == PYTHIA_SITE_EVENT);
	span->state |= span->occurrence ? SPAN_ADVISED : 0;
	thread_release();
}

/* Also for a site that runs before its module's constructors. */
OUT_OF_LINE void begin_any_span(struct span *span, struct pythia_site *site)
{
	uint32_t point = site_point(site);
	record_site(span, site, point, point_gate(point));
	if (point_is_advised(point))
		advise(span, site, point);
}

void pythia_span_begin(struct pythia_span *handle, struct pythia_site *site)
{
	uint32_t point = wire_load(&site->index);
	uint8_t switches = point_switches(point);
	if (UNLIKELY(point == WIRE_POINT_UNREGISTERED || switches & WIRE_GATE_ADVISED))
		begin_any_span((struct span *)handle, site);
	else
		record_site((struct span *)handle, site, point, switches);
}

static struct position position_of(struct traceparent caller, bool recorded)
{
	struct request request = {
		.trace = caller.trace,
		.sample_depth = wire_sample_depth(caller.trace),
		.trace_flags = caller.flags,
		.recorded = recorded,
	};
	request.is_measured = recorded && usage_is_wanted(request.sample_depth);
	return (struct position){ .request = request, .cursor.span = caller.parent };
}

static struct position first_position(const char *traceparent)
{
	bool has_node = process.region && lease_holds(wire_ticks(process.clock));
	bool can_record = has_node && !process.region->is_only_queried;
	struct traceparent caller;
	if (traceparent && traceparent_parse(traceparent, &caller))
		return position_of(caller, can_record);
	if (!has_node)
		return (struct position){ 0 };
	caller = (struct traceparent){ thread_new_trace(), .flags = TRACE_FLAG_SAMPLED };
	if (!can_record) /* the trace derives from this id, and a traceparent needs one */
		caller.parent = thread.next_id++;
	return position_of(caller, can_record);
}

/* With the SDK, a turn is one outermost request. One that its thread has left is not timed. */
static void begin_turn(uint16_t type)
{
	struct wire_pulse *pulse = process.region ? pulse_take() : NULL;
	if (!pulse)
		return;
	pulse->turn_ticks = 0;
	pulse_wake(pulse);
	pulse_name_request(pulse, type);
}

/* A request that comes in owes nothing to whatever this thread was doing before. */
static void begin_request(struct span *span, uint64_t header, const char *traceparent,
                          const char *baggage)
{
	if (!thread_acquire()) {
		record_drop(thread.position.request.trace);
		return;
	}
	struct position outer = thread.position;
	thread.position = first_position(traceparent);
	thread.origin.type = (struct wire_record){ .header_bits = header }.header.point;
	if (!position_in_request(&outer))
		begin_turn(thread.origin.type);

	uint64_t state = SPAN_OPEN | SPAN_CHANGED_REQUEST, id = thread.position.cursor.span;
	if (thread.position.request.recorded) {
		header |= WIRE_HEADER(.type = WIRE_BEGIN);
		id = record_begin(header, process.clock, thread_make_room());
		state |= SPAN_RECORDED;
	} else if (process.region && !process.region->is_only_queried) {
		record_drop(thread.position.request.trace);
	}
	span->outer_baggage = strand_set_aside();
	headers_take_request(baggage);
	activate(span, state, id);
	descend(span, outer.cursor, id);
	span->outer.request = outer.request;
	start_measuring(span);
	thread_release();
}

static uint8_t flags_of(const struct pythia_site *site)
{
	if (site->kind == PYTHIA_SITE_CLIENT)
		return WIRE_CLIENT;
	if (site->kind == PYTHIA_SITE_SERVER)
		return WIRE_SERVER;
	return site->kind == PYTHIA_SITE_CONSUMER ? WIRE_CONSUMER : 0;
}

OUT_OF_LINE void begin_any_skeleton(struct span *span, struct pythia_site *site,
                                    const char *traceparent, const char *baggage)
{
	bool in_request = position_in_request(&thread.position);
	if (!process.region && !traceparent && !in_request)
		return;
	uint8_t flags = flags_of(site);
	uint32_t point = site_point(site);
	uint64_t header = WIRE_HEADER(.flags = flags, .point = point);
	if (!in_request || (flags & (WIRE_SERVER | WIRE_CONSUMER)))
		begin_request(span, header, traceparent, baggage);
	else if (thread.position.request.recorded)
		begin_child(span, header);
	if (point_is_advised(point))
		advise(span, site, point);
}

void pythia_skeleton_begin(struct pythia_span *handle, struct pythia_site *site,
                           const char *traceparent, const char *baggage)
{
	struct span *span = (struct span *)handle;
	span->state = 0;
	uint32_t point = wire_load(&site->index);
	if (UNLIKELY(site->kind != PYTHIA_SITE_SKELETON || !thread.position.request.recorded ||
	             point == WIRE_POINT_UNREGISTERED || point_is_advised(point)))
		begin_any_skeleton(span, site, traceparent, baggage);
	else
		begin_child(span, WIRE_HEADER(.point = point));
}

/* Spans can end out of order, on other threads, or never (longjmp). The thread goes back only if it
 * is still inside this one, and then leaves any that were left open within it. */
ALWAYS_INLINE void ascend(const struct span *span, uint64_t state)
{
	struct position *position = &thread.position;
	if (UNLIKELY(position->cursor.level <= (span->outer.cursor.level | LEVEL_DETACHED) ||
	             position->request.trace.low != span->trace.low ||
	             position->request.trace.high != span->trace.high)) {
		if (state & SPAN_CHANGED_REQUEST)
			strand_discard(span->outer_baggage);
		return;
	}
	position->cursor = span->outer.cursor;
	if (UNLIKELY(state & SPAN_CHANGED_REQUEST)) {
		if (pulse_own() && !position_in_request(&span->outer))
			pulse_rest(thread.pulse);
		position->request = span->outer.request;
		strand_take_back(span->outer_baggage);
	}
}

OUT_OF_LINE void close_slowly(struct span *span)
{
	uint64_t header = WIRE_HEADER(.type = WIRE_END, .flags = span->state & SPAN_FAILED);
	if (span->state & SPAN_ADVISED)
		weave_end(span->occurrence);
	if ((span->state & SPAN_OPEN) && span_is_ours(span)) {
		if (UNLIKELY(span->state & SPAN_MEASURED))
			usage_record(WIRE_READING_NEXT, span->trace, span->id);
		if (thread_make_room())
			record_moment(header, process.clock, &span->trace, span->id);
		else
			record_drop(span->trace);
	}
	if (span->state & SPAN_OPEN)
		ascend(span, span->state);
	span->state = 0;
	thread_release();
}

/* In a signal handler that has interrupted the library. */
OUT_OF_LINE void close_unseen(struct span *span)
{
	if (span->state & SPAN_ADVISED)
		weaver_miss();
	if ((span->state & SPAN_OPEN) && (span->state & SPAN_RECORDED))
		record_drop(span->trace);
	span->state = 0;
}

void pythia_span_end(struct pythia_span *handle)
{
	struct span *span = (struct span *)handle;
	if (!thread_acquire()) {
		close_unseen(span);
	} else if (UNLIKELY(span->state != (SPAN_RECORDED | SPAN_OPEN) || !thread_is_swift() ||
	                    span->serial != identity_serial(thread.identity))) {
		close_slowly(span);
	} else {
		span->state = 0;
		record_moment(WIRE_HEADER(.type = WIRE_END), WIRE_CLOCK_TSC, &span->trace,
		              span->id);
		ascend(span, 0);
		thread_release();
	}
}

void pythia_fail(struct pythia_span *handle)
{
	if (handle->active)
		handle->active |= SPAN_FAILED;
}
