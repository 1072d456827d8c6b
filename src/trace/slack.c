#include "trace/slack.h"

#include "trace/critical_path.h"

/* What the end of a sibling holds up, and so the ends of all that are before it. */
struct gate {
	int64_t deadline_ns;
	const struct path_child *first; /* of the siblings that wait, the first to begin; or NULL */
};

struct survey {
	const struct trace *trace;
	struct span_slack *slacks;
	struct path_child *clipped;      /* per span */
	VEC(struct path_child) siblings; /* in order of their ends */
	struct gate *gates;              /* one for each of those */
};

static void gather_children(struct survey *survey, uint32_t parent)
{
	struct path_child bounds = survey->clipped[parent];
	survey->siblings.count = 0;
	span_for_each_child(child, survey->trace, parent) {
		const struct span *span = &survey->trace->spans[child];
		if (!critical_path_awaits(span, bounds.start_ns, bounds.end_ns))
			continue;
		survey->clipped[child].start_ns = MAX(span->start_ns, bounds.start_ns);
		survey->clipped[child].end_ns = MIN(span->end_ns, bounds.end_ns);
		survey->gates[survey->siblings.count] = (struct gate){ .deadline_ns = INT64_MAX };
		vec_push(&survey->siblings, survey->clipped[child]);
	}
	vec_sort(&survey->siblings, path_child_compare);
}

/* How many of the siblings before this one had ended when it began. */
static size_t count_predecessors(const struct path_child *siblings, size_t position)
{
	size_t low = 0;
	for (size_t high = position; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (siblings[middle].end_ns <= siblings[position].start_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void tighten(struct gate *gate, struct gate other)
{
	gate->deadline_ns = MIN(gate->deadline_ns, other.deadline_ns);
	if (other.first && (!gate->first || other.first->start_ns <= gate->first->start_ns))
		gate->first = other.first;
}

static void order_children(struct survey *survey, int64_t parent_slack_ns)
{
	const struct path_child *siblings = survey->siblings.items;
	struct gate gate = { vec_last(&survey->siblings)->end_ns + MAX(parent_slack_ns, 0), NULL };
	for (size_t i = survey->siblings.count; i-- > 0;) {
		tighten(&gate, survey->gates[i]);
		int64_t slack_ns = gate.deadline_ns - siblings[i].end_ns;
		size_t ended = count_predecessors(siblings, i);
		survey->slacks[siblings[i].span] = (struct span_slack){
			.after = ended ? siblings[ended - 1].span : SPAN_NONE,
			.before = gate.first ? gate.first->span : SPAN_NONE,
			.slack_ns = parent_slack_ns == SLACK_UNAWAITED ? SLACK_UNAWAITED : slack_ns,
			.is_awaited = true,
		};
		if (ended)
			tighten(&survey->gates[ended - 1],
			        (struct gate){ siblings[ended - 1].end_ns + slack_ns,
			                       &siblings[i] });
	}
}

struct span_slack *slack_find(const struct trace *trace)
{
	struct survey survey = {
		.trace = trace,
		.slacks = NEW(struct span_slack, trace->span_count),
		.clipped = NEW(struct path_child, trace->span_count),
		.gates = NEW(struct gate, trace->span_count),
	};
	for (uint32_t i = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		survey.clipped[i] = (struct path_child){ span->start_ns, span->end_ns, i };
		survey.slacks[i] = (struct span_slack){ .after = SPAN_NONE,
			                                .before = SPAN_NONE,
			                                .slack_ns = i ? SLACK_UNAWAITED : 0 };
	}
	for (uint32_t i = 0; i < trace->span_count; i++) {
		gather_children(&survey, i);
		if (survey.siblings.count)
			order_children(&survey, survey.slacks[i].slack_ns);
	}
	vec_free(&survey.siblings);
	free(survey.gates);
	free(survey.clipped);
	return survey.slacks;
}
