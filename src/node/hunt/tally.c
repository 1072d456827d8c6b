#include "node/hunt/tally.h"

#include <math.h>

#include "node/stall_finding.h"

/* Each example that was published stays in a file or a store, so it gives way only to a clearly
 * longer one. */
#define CLEARLY_LONGER 1.25

void hunt_tally_free(struct hunt_tally *tally)
{
	vec_free(&tally->types);
	vec_free(&tally->threads);
	map_free(&tally->known_threads);
	for (size_t i = 0; i < FINDING_EXAMPLES_MAX; i++)
		portrait_free(&tally->exhibits[i].portrait);
}

static int compare_types(const void *left, const void *right)
{
	const struct type_tally *a = left;
	const struct type_tally *b = right;
	return COMPARE(b->count, a->count) ?: COMPARE(b->longest_ns, a->longest_ns);
}

static void count_type(struct hunt_tally *tally, struct type_tally more)
{
	struct type_tally *known = NULL;
	vec_for_each(each, &tally->types)
		known = each->type == more.type ? each : known;
	if (!known) {
		vec_push(&tally->types, (struct type_tally){ .type = more.type });
		known = vec_last(&tally->types);
	}
	known->count += more.count;
	known->longest_ns = MAX(known->longest_ns, more.longest_ns);
	vec_sort(&tally->types, compare_types);
}

static void count_thread(struct hunt_tally *tally, pid_t tid)
{
	uint32_t next = tally->threads.count;
	if (map_get_or_add(&tally->known_threads, tid, 0, next) == next)
		vec_push(&tally->threads, tid);
}

static double length_ns_of(const struct exhibit *exhibit)
{
	const struct trace *trace = &exhibit->portrait.trace;
	return trace->span_count ? (double)span_duration_ns(trace->spans) : 0;
}

/* The exhibits are kept in order, the longest first. */
static struct exhibit *make_room(struct hunt_tally *tally, double length_ns)
{
	struct exhibit *place = &tally->exhibits[FINDING_EXAMPLES_MAX - 1];
	if (length_ns <= length_ns_of(place) * (place->is_published ? CLEARLY_LONGER : 1))
		return NULL;
	portrait_free(&place->portrait);
	for (; place > tally->exhibits && length_ns_of(place - 1) < length_ns; place--)
		place[0] = place[-1];
	*place = (struct exhibit){ 0 };
	return place;
}

struct portrait *hunt_tally_add(struct hunt_tally *tally, const struct occurrence *occurrence)
{
	tally->first_ns = tally->count++ ? tally->first_ns : occurrence->start_ns;
	tally->total_ns += occurrence->length_ns;
	if (occurrence->length_ns >= tally->longest.length_ns)
		tally->longest = *occurrence;
	count_thread(tally, occurrence->thread.tid);
	if (occurrence->type)
		count_type(tally,
		           (struct type_tally){ occurrence->type, 1, occurrence->length_ns });
	struct exhibit *place = make_room(tally, (double)occurrence->length_ns);
	return place ? &place->portrait : NULL;
}

void hunt_tally_absorb(struct hunt_tally *tally, struct hunt_tally *other)
{
	if (other->count && (!tally->count || other->first_ns < tally->first_ns))
		tally->first_ns = other->first_ns;
	tally->count += other->count;
	tally->total_ns += other->total_ns;
	if (other->longest.length_ns > tally->longest.length_ns)
		tally->longest = other->longest;
	vec_for_each(tid, &other->threads)
		count_thread(tally, *tid);
	vec_for_each(type, &other->types)
		count_type(tally, *type);
	for (size_t i = 0; i < FINDING_EXAMPLES_MAX; i++) {
		struct exhibit *place = make_room(tally, length_ns_of(&other->exhibits[i]));
		if (!place)
			break;
		*place = other->exhibits[i];
		other->exhibits[i] = (struct exhibit){ 0 };
	}
	hunt_tally_free(other);
	*other = (struct hunt_tally){ 0 };
}

static const struct symbol *group_of(const struct hunt_tally *tally, const struct symbol *type)
{
	return stall_group_of((struct frame){ tally->longest.thread.service, type });
}

void hunt_tally_describe(const struct hunt_tally *tally, struct finding *finding)
{
	finding->group = tally->types.count ? group_of(tally, tally->types.items[0].type) : NULL;
	vec_for_each(each, &tally->types)
		finding_add_other_group(finding, group_of(tally, each->type));
	finding->share = finding->tail_share = 1;
	finding->stake_ns = (double)tally->total_ns;
	finding->impact_ns = finding->stake_ns / (double)tally->count;
	finding->began_ns = tally->first_ns;

	const struct occurrence *longest = &tally->longest;
	struct stall *stall = &finding->stall;
	stall->count = tally->count;
	stall->thread_count = tally->threads.count;
	stall->pid = longest->thread.pid;
	stall->tid = longest->thread.tid;
	stall->longest_ns = longest->length_ns;
	stall->longest_at_ns = longest->start_ns;
	stall->is_cut_off = longest->is_cut_off;
	stall->lead_up = longest->lead_up;

	for (size_t i = 0; i < FINDING_EXAMPLES_MAX && length_ns_of(&tally->exhibits[i]) > 0; i++) {
		double length_ns = length_ns_of(&tally->exhibits[i]);
		finding->examples[finding->example_count++] =
			(struct example){ trace_text(&tally->exhibits[i].portrait.trace), length_ns,
			                  length_ns };
	}
}

static void stretch(struct latency_summary *latency, double max_ns)
{
	double lowest_ns = fmax(latency->min_ns, 1); /* where the histogram starts */
	double highest_ns = fmax(latency->max_ns, 1);
	if (!latency->count || max_ns <= highest_ns)
		return;
	double scale = log(highest_ns / lowest_ns) / log(max_ns / lowest_ns);
	for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
		double weight = latency->histogram[bin];
		latency->histogram[bin] = 0;
		latency->histogram[(size_t)(((double)bin + 0.5) * scale)] += weight;
	}
	latency->histogram[HISTOGRAM_BINS - 1]++;
	latency->max_ns = max_ns;
}

void hunt_tally_stretch_groups(const struct hunt_tally *tally, struct report *report)
{
	vec_for_each(each, &tally->types) {
		const struct symbol *name = group_of(tally, each->type);
		vec_for_each(group, &report->groups) {
			if (group->name == name)
				stretch(&group->latency, (double)each->longest_ns);
		}
	}
}

void hunt_tally_list_portraits(const struct hunt_tally *tally, portrait_list *out)
{
	for (size_t i = 0; i < FINDING_EXAMPLES_MAX && length_ns_of(&tally->exhibits[i]) > 0; i++)
		vec_push(out, tally->exhibits[i].portrait.trace);
}

void hunt_tally_publish_portraits(struct hunt_tally *tally, portrait_list *out)
{
	for (size_t i = 0; i < FINDING_EXAMPLES_MAX && length_ns_of(&tally->exhibits[i]) > 0; i++) {
		if (!tally->exhibits[i].is_published)
			vec_push(out, tally->exhibits[i].portrait.trace);
		tally->exhibits[i].is_published = true;
	}
}
