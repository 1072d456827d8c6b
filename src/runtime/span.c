#include "runtime/span.h"

#include "runtime/sites.h"
#include "runtime/traceparent.h"

/* Records a begin or an instant under the thread's position. If the record is dropped the span
 * still goes on, and the node sets the whole request aside. */
__attribute__((always_inline)) static inline void
record_span(struct span *span, struct wire_header header, uint64_t ticks)
{
	const struct position *position = &thread.position;
	header.flags |= position->next_flags;
	struct wire_record *record = record_start(header, position->trace, ticks, sizeof(*record));
	uint64_t id = thread_next_id();
	if (record) {
		record->span = id;
		record->ticks = ticks;
		record->parent = position->span;
		wire_commit(&thread.writer, sizeof(*record));
	}
	span->id = id;
	span->serial = identity_serial(thread.identity);
	span->sample_depth = position->sample_depth;
}

static inline void activate(struct span *span, bool is_instant)
{
	span->active = true;
	span->trace = thread.position.trace;
	span->end_flags = 0;
	span->is_instant = is_instant;
}

static inline void descend(const struct span *span)
{
	thread.position.span = span->id ?: thread.position.span;
	thread.position.depth = span->outer.depth + 1;
	thread.position.next_flags = 0;
}

void pythia_span_begin(struct pythia_span *handle, struct pythia_site *site)
{
	if (!thread.position.recorded || !site_admits(site, thread.position.sample_depth))
		return;
	if (!thread_acquire()) {
		record_drop(thread.position.trace);
		return;
	}

	struct span *span = (struct span *)handle;
	bool is_instant = site->kind == PYTHIA_SITE_EVENT;
	struct wire_header header = { .type = is_instant ? WIRE_INSTANT : WIRE_BEGIN,
		                      .point = site->index };
	span->outer = thread.position;
	record_span(span, header, wire_ticks(process.clock));
	activate(span, is_instant);
	if (!is_instant)
		descend(span);
	thread_release();
}

static struct position position_of(struct traceparent caller, bool recorded)
{
	return (struct position){
		.trace = caller.trace,
		.span = caller.parent,
		.sample_depth = wire_sample_depth(caller.trace),
		.trace_flags = caller.flags,
		.recorded = recorded,
	};
}

static struct traceparent new_trace(void)
{
	thread_is_ready();
	uint64_t id = thread_next_id();
	uint64_t salt = wire_load(&process.region->trace_salt);
	return (struct traceparent){
		.trace = { .high = wire_mix(id ^ salt), .low = wire_mix(id) },
		.flags = TRACE_FLAG_SAMPLED,
	};
}

/* A request that comes in owes nothing to whatever this thread was doing before. */
static void choose_request(uint32_t kind, const char *traceparent, bool can_record)
{
	bool is_entry = kind == PYTHIA_SITE_SERVER || kind == PYTHIA_SITE_CONSUMER;
	struct traceparent caller;
	if (traceparent && traceparent_parse(traceparent, &caller))
		thread.position = position_of(caller, can_record);
	else if (is_entry || !position_in_request(&thread.position))
		thread.position =
			can_record ? position_of(new_trace(), true) : (struct position){ 0 };
}

static struct wire_header skeleton_header(struct pythia_site *site)
{
	struct wire_header header = { .type = WIRE_BEGIN, .point = site_point(site) };
	if (site->kind == PYTHIA_SITE_CLIENT)
		header.flags = WIRE_CLIENT;
	else if (site->kind == PYTHIA_SITE_SERVER)
		header.flags = WIRE_SERVER;
	else if (site->kind == PYTHIA_SITE_CONSUMER)
		header.flags = WIRE_CONSUMER;
	return header;
}

void pythia_skeleton_begin(struct pythia_span *handle, struct pythia_site *site,
                           const char *traceparent)
{
	struct span *span = (struct span *)handle;
	span->active = false;
	if (!process.region && !traceparent && !position_in_request(&thread.position))
		return;
	if (!thread_acquire()) {
		record_drop(thread.position.trace);
		return;
	}

	uint64_t ticks = process.region ? wire_ticks(process.clock) : 0;
	span->outer = thread.position;
	span->id = 0;
	choose_request(site->kind, traceparent, process.region && lease_holds(ticks));
	if (thread.position.recorded)
		record_span(span, skeleton_header(site), ticks);
	else
		record_drop(thread.position.trace);
	activate(span, false);
	descend(span);
	thread_release();
}

/* Spans can end out of order, on other threads, or never (longjmp). The thread goes back only if it
 * is still inside this one, and then leaves any that were left open within it. */
static inline bool thread_is_inside(const struct span *span)
{
	const struct position *position = &thread.position;
	return position->depth > span->outer.depth && position->trace.low == span->trace.low &&
	       position->trace.high == span->trace.high;
}

void pythia_span_end(struct pythia_span *handle)
{
	struct span *span = (struct span *)handle;
	span->active = false;
	if (UNLIKELY(span->is_instant))
		return;
	if (!thread_acquire()) {
		record_drop(span->trace);
		return;
	}

	if (span_is_ours(span)) {
		struct wire_header header = { .type = WIRE_END, .flags = span->end_flags };
		record_moment(header, span->trace, span->id);
	}
	if (thread_is_inside(span))
		thread.position = span->outer;
	thread_release();
}

void pythia_fail(struct pythia_span *handle)
{
	if (handle->active)
		((struct span *)handle)->end_flags |= WIRE_FAILED;
}
