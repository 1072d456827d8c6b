/* Turns a suspicion into what a report shows. */
#include <math.h>

#include "analysis/anomalies/suspicion.h"

static const struct call_path *path_at(const struct suspicion *suspicion, uint32_t path)
{
	return &suspicion->peers->table->paths.items[path];
}

/* The span that the evidence is about: the first on the suspect path, unless a later one hung. */
static uint32_t suspect_span(const struct suspicion *suspicion)
{
	const struct trace *trace = suspicion->flow->trace;
	uint32_t first = flow_visit(suspicion->flow, suspicion->path)->span;
	for (uint32_t i = first; suspicion->clue == CLUE_UNFINISHED && i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		if ((span->flags & SPAN_UNFINISHED) && span->name == trace->spans[first].name)
			return i;
	}
	return first;
}

static double suspect_ns(const struct suspicion *suspicion)
{
	if (suspicion->clue == CLUE_TIME)
		return flow_own_ns(suspicion->flow, suspicion->path);
	return flow_span_ns(suspicion->flow, suspect_span(suspicion));
}

struct ranked_flow suspicion_summarize(const struct suspicion *suspicion)
{
	struct ranked_flow summary = {
		.trace = trace_text(suspicion->flow->trace),
		.group = suspicion->flow->type,
		.latency_ns = flow_span_ns(suspicion->flow, 0),
		.score = suspicion->score,
		.distance = suspicion->distance,
		.clue = suspicion->clue,
		.suspect = path_at(suspicion, suspicion->path)->frame,
	};
	if (suspicion->missing != PATH_NONE)
		summary.missing = path_at(suspicion, suspicion->missing)->frame;
	if (suspicion->neighbour) {
		summary.neighbour = trace_text(suspicion->neighbour->trace);
		summary.is_neighbour_good = suspicion->neighbour->is_good;
	}
	return summary;
}

struct example suspicion_example(const struct suspicion *suspicion)
{
	return (struct example){
		.trace = trace_text(suspicion->flow->trace),
		.latency_ns = flow_span_ns(suspicion->flow, 0),
		.place_ns = suspect_ns(suspicion),
	};
}

static void describe_stack(struct finding *finding, const struct suspicion *suspicion)
{
	VEC(struct frame) frames = { 0 }; /* innermost first */
	for (uint32_t path = suspicion->path; path != PATH_NONE;
	     path = path_at(suspicion, path)->caller)
		vec_push(&frames, path_at(suspicion, path)->frame);
	finding_set_stack(finding, frames.items, frames.count);
	vec_free(&frames);
}

static void describe_impact(struct finding *finding, const struct suspicion *suspicion)
{
	const struct flow *neighbour = suspicion->neighbour;
	double whole_ns = suspicion->flow->total_ns;
	finding->tail_ns = suspect_ns(suspicion);
	finding->impact_ns = finding->tail_ns;
	if (suspicion->clue == CLUE_TIME && neighbour) {
		finding->usual_ns = flow_own_ns(neighbour, suspicion->path);
		finding->impact_ns = fmax(0, finding->tail_ns - finding->usual_ns);
	} else if (suspicion->clue == CLUE_MISSING_CALL && neighbour) {
		const struct visit *skipped = flow_visit(neighbour, suspicion->missing);
		finding->impact_ns = flow_span_ns(neighbour, skipped->span);
		whole_ns = neighbour->total_ns;
	}
	finding->share = fmin(1, finding->impact_ns / fmax(whole_ns, 1));
}

struct finding suspicion_describe(const struct suspicion *suspicion)
{
	struct finding finding = {
		.kind = FINDING_ANOMALY,
		.group = suspicion->flow->type,
		.anomaly = { .worst = suspicion_summarize(suspicion), .alike = suspicion->alike },
	};
	finding.blamed = finding.anomaly.worst.suspect;
	finding.place.operation = finding.blamed;
	describe_stack(&finding, suspicion);
	describe_impact(&finding, suspicion);
	finding_set_source(&finding, &suspicion->flow->trace->spans[suspect_span(suspicion)]);
	return finding;
}
