#include "trace/detachment.h"

#include "base/map.h"
#include "base/vec.h"
#include "trace/naming.h"

/* Of its own duration: a span that is closed just after its parent was still waited for. */
#define OVERSHOOT_PART_MIN 0.05
#define OUTLIVING_MIN 5
#define OUTLIVING_PART_MIN 0.05
#define NEARLY_ALL 0.9
#define TIMEOUT_FACTOR 1.25

/* The calls from one operation to another. */
struct pairing {
	struct calls {
		double count;
		double remaining_ns; /* in all, from a child's start to its parent's end */
	} within, outliving;
	double parents;
	const struct span *last_parent;
};

struct pairings {
	VEC(struct pairing) all;
	struct map index;
	struct naming naming;
};

static bool is_in_doubt(const struct span *parent, const struct span *span)
{
	unsigned doubtful_times = SPAN_UNTIMED | SPAN_UNFINISHED | SPAN_SYNTHETIC;
	return !(span->flags & (SPAN_ASYNC | SPAN_REMOTE)) &&
	       !((parent->flags | span->flags) & doubtful_times);
}

static bool outlives(const struct span *parent, const struct span *span)
{
	return (double)(span->end_ns - parent->end_ns) >
	       OVERSHOOT_PART_MIN * (double)span_duration_ns(span);
}

static uint64_t key_of(struct pairings *pairings, const struct span *span)
{
	return span->resource->service->hash * 3 + naming_operation(&pairings->naming, span)->hash;
}

/* Only a pairing that has outlived at least once gets an entry, since few ever do. */
static struct pairing *find_pairing(struct pairings *pairings, const struct span *parent,
                                    const struct span *span, bool add)
{
	uint64_t parent_key = key_of(pairings, parent);
	uint64_t key = key_of(pairings, span);
	uint32_t index =
		add ? map_get_or_add(&pairings->index, parent_key, key, pairings->all.count)
		    : map_get(&pairings->index, parent_key, key);
	if (add && index >= pairings->all.count)
		vec_push(&pairings->all, (struct pairing){ 0 });
	return index == MAP_MISSING ? NULL : &pairings->all.items[index];
}

static void enrol(struct pairings *pairings, const struct span *parent, struct span *span)
{
	if (outlives(parent, span))
		find_pairing(pairings, parent, span, true);
}

static void tally(struct pairings *pairings, const struct span *parent, struct span *span)
{
	struct pairing *pairing = find_pairing(pairings, parent, span, false);
	if (!pairing || parent->status == SPAN_STATUS_ERROR)
		return;
	struct calls *calls = outlives(parent, span) ? &pairing->outliving : &pairing->within;
	calls->count++;
	calls->remaining_ns += (double)(parent->end_ns - span->start_ns);
	pairing->parents += pairing->last_parent != parent;
	pairing->last_parent = parent;
}

static bool is_detached(const struct pairing *pairing)
{
	struct calls outliving = pairing->outliving;
	struct calls within = pairing->within;
	double part = outliving.count / (outliving.count + within.count);
	if (outliving.count < OUTLIVING_MIN || part < OUTLIVING_PART_MIN)
		return false;
	return part >= NEARLY_ALL || outliving.remaining_ns / outliving.count <=
	                                     TIMEOUT_FACTOR * within.remaining_ns / within.count;
}

/* A parent that makes the same call several times may wait for only some, as with a quorum. */
static void mark(struct pairings *pairings, const struct span *parent, struct span *span)
{
	const struct pairing *pairing = find_pairing(pairings, parent, span, false);
	if (!pairing || !pairing->parents || !is_detached(pairing))
		return;
	bool is_repeated =
		pairing->within.count + pairing->outliving.count > 1.5 * pairing->parents;
	if (!is_repeated || outlives(parent, span))
		span->flags |= SPAN_ASYNC | SPAN_PRESUMED_ASYNC;
}

static void for_each_doubtful(struct trace *traces, size_t count, struct pairings *pairings,
                              void (*visit)(struct pairings *, const struct span *, struct span *))
{
	for (size_t i = 0; i < count; i++) {
		struct span *spans = traces[i].spans;
		for (struct span *span = spans; span < spans + traces[i].span_count; span++) {
			if (span->parent != SPAN_NONE && is_in_doubt(&spans[span->parent], span))
				visit(pairings, &spans[span->parent], span);
		}
	}
}

void detachment_infer(struct trace *traces, size_t count)
{
	struct pairings pairings = { 0 };
	for_each_doubtful(traces, count, &pairings, enrol);
	if (pairings.all.count) {
		for_each_doubtful(traces, count, &pairings, tally);
		for_each_doubtful(traces, count, &pairings, mark);
	}
	vec_free(&pairings.all);
	map_free(&pairings.index);
	naming_free(&pairings.naming);
}

void traces_correct(struct trace *traces, size_t count, struct skew *out)
{
	skew_correct(traces, count, out);
	detachment_infer(traces, count);
}
