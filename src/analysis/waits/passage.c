#include "analysis/waits/passage.h"

#include <math.h>

#include "base/units.h"

#define KNOWN_PART_MIN 0.9
#define FAULT_NS 1000 /* about what one takes, where nothing has timed it */

static bool is_at(const struct edge_table *table, const struct piece *piece, struct locus locus)
{
	const struct edge *edge = &table->edges.items[piece->edge];
	return locus.context == INDEX_NONE ? edge->site == locus.site
	                                   : context_is_within(table, edge->context, locus.context);
}

/* Handing requests to a fast disk, or to a virtual one, can take as long as the disk does. */
static enum wait_kind wait_in(const struct span *span)
{
	enum wait_kind wait = span->flags & SPAN_KERNEL ? span_wait(span) : WAIT_UNKNOWN;
	bool asks_disk = attributes_find(span->attributes, SYSTEM_CALL_KEY) &&
	                 attributes_find(span->attributes, DISK_BYTES_KEY);
	return wait == WAIT_CPU && asks_disk ? WAIT_DISK : wait;
}

/* They lie between the two children that bound the segment. */
static double add_states(struct passage *passage, const struct trace *trace, struct segment segment)
{
	const struct span *spans = trace->spans;
	uint32_t end = segment.span + spans[segment.span].descendants + 1;
	uint32_t first = segment.after == SPAN_NONE ? segment.span + 1 : segment.after;
	int64_t end_ns = segment.start_ns + segment.duration_ns;
	double known_ns = 0;
	for (uint32_t i = first; i < end && spans[i].start_ns < end_ns;
	     i += spans[i].descendants + 1) {
		int64_t ns =
			MIN(spans[i].end_ns, end_ns) - MAX(spans[i].start_ns, segment.start_ns);
		enum wait_kind wait = wait_in(&spans[i]);
		if (!wait || ns <= 0)
			continue;
		vec_push(&passage->overlaps, (struct overlap){ &spans[i], (double)ns, wait });
		passage->wait_ns[wait] += (double)ns;
		known_ns += (double)ns;
	}
	return known_ns;
}

/* NAN if it has none. */
static double metric_in(const struct span *span, enum span_metric metric)
{
	double value = NAN;
	attribute_to_number(attributes_find(span->attributes, metric_key(metric)), &value);
	return value;
}

/* Less that of the children that ran on its thread. */
static double own_metric(const struct trace *trace, uint32_t index, enum span_metric metric)
{
	const struct span *span = &trace->spans[index];
	double value = metric_in(span, metric);
	span_for_each_child(child, trace, index) {
		const struct span *other = &trace->spans[child];
		if (other->resource == span->resource && other->thread == span->thread &&
		    !(other->flags & SPAN_ASYNC))
			value -= fmax(metric_in(other, metric), 0);
	}
	return value;
}

/* Returns false if it has none. What they leave over, the thread was blocked. */
static bool add_metrics(struct passage *passage, const struct trace *trace, uint32_t span)
{
	double cpu_ns = own_metric(trace, span, METRIC_CPU_US) * NS_PER_US;
	if (isnan(cpu_ns))
		return false;
	double faulting_ns = fmin(fmax(own_metric(trace, span, METRIC_PAGE_FAULTS), 0) * FAULT_NS,
	                          fmax(cpu_ns, 0));
	passage->wait_ns[WAIT_PAGE_FAULT] += faulting_ns;
	passage->wait_ns[WAIT_CPU] += fmax(cpu_ns, 0) - faulting_ns;
	passage->wait_ns[WAIT_RUNQUEUE] +=
		fmax(own_metric(trace, span, METRIC_RUNQUEUE_US), 0) * NS_PER_US;
	return true;
}

/* The metrics also cover those of its calls that have none of their own. */
static void fit_to_total(struct passage *passage)
{
	double sum_ns = 0;
	for (enum wait_kind wait = WAIT_CPU; wait < WAIT_KIND_COUNT; wait++)
		sum_ns += passage->wait_ns[wait];
	if (sum_ns <= passage->total_ns)
		return;
	for (enum wait_kind wait = WAIT_CPU; wait < WAIT_KIND_COUNT; wait++)
		passage->wait_ns[wait] *= passage->total_ns / sum_ns;
}

static void measure_by_metrics(struct passage *passage, const struct edge_table *table,
                               const struct request *request, struct locus locus)
{
	memset(passage->wait_ns, 0, sizeof(passage->wait_ns));
	passage->overlaps.count = 0;
	passage->is_known = passage->is_from_metrics = true;
	request_for_each_critical_piece(piece, request) {
		if (piece->segment.before == SPAN_NONE && is_at(table, piece, locus))
			passage->is_known &=
				add_metrics(passage, request->trace, piece->segment.span);
	}
	fit_to_total(passage);
}

void passage_measure(struct passage *passage, const struct edge_table *table,
                     const struct request *request, struct locus locus)
{
	*passage = (struct passage){ .overlaps = passage->overlaps };
	passage->overlaps.count = 0;
	double known_ns = 0;
	request_for_each_critical_piece(piece, request) {
		if (!is_at(table, piece, locus))
			continue;
		passage->total_ns += (double)piece->segment.duration_ns;
		known_ns += add_states(passage, request->trace, piece->segment);
		if (piece->segment.before == SPAN_NONE)
			passage->page_faults += fmax(
				own_metric(request->trace, piece->segment.span, METRIC_PAGE_FAULTS),
				0);
	}
	passage->is_known = known_ns >= KNOWN_PART_MIN * passage->total_ns;
	if (!passage->is_known)
		measure_by_metrics(passage, table, request, locus);
}
