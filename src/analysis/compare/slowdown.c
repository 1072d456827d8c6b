#include "analysis/compare/slowdown.h"

#include <math.h>

#define SLOW_REQUESTS_MIN 3 /* as fewer may be freaks */
/* A change is told as a tail if it hits a minority, and that explains most of the shift. */
#define TAIL_SHARE_MAX 0.5
#define TAIL_EXPLAINS_MIN 0.5

static bool size_matters(const struct study *study, const struct size *size)
{
	return size->hit_ns >= study_min_change_ns(study, size->latency_ns);
}

bool slowdown_matters(const struct study *study, const struct slowdown *slowdown)
{
	return slowdown->is_real && size_matters(study, &slowdown->size);
}

static struct size measure(const struct series *series, enum side slower, bool has_tail)
{
	struct size shift = size_of_shift(series, slower);
	if (!has_tail)
		return shift;
	struct size tail = size_of_tail(series, slower, &shift);
	bool is_tail = tail.hit_share > 0 && tail.hit_share < TAIL_SHARE_MAX &&
	               tail.impact_ns >= TAIL_EXPLAINS_MIN * shift.impact_ns;
	return is_tail && size_matters(series->study, &tail) ? tail : shift;
}

/* It may use `part` of the levels. */
static void judge(const struct series *series, const struct burden burdens[SIDE_COUNT], double part,
                  struct slowdown out[SIDE_COUNT])
{
	bool is_circular = series->study->is_circular;
	struct side_evidence evidence[SIDE_COUNT] = { 0 };
	if (!is_circular)
		series_test(series, evidence);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double correction = STUDY_ALPHA / (part * burdens[side].alpha);
		double tail_p = correction * EVIDENCE_TEST_COUNT * evidence[side].tail;
		double p = correction *
		           series_p_value(series, evidence[side], burdens[side].is_vouched);
		out[side] = (struct slowdown){ 0 };
		if (p > STUDY_ALPHA || series->counts[side] < (is_circular ? 1 : SLOW_REQUESTS_MIN))
			continue;
		out[side] = (struct slowdown){
			.is_real = true,
			.is_pooled = series->strata.count > 1,
			.size = measure(series, side, !is_circular && tail_p <= STUDY_ALPHA),
			.counts = { series->counts[SIDE_BEFORE], series->counts[SIDE_AFTER] },
			.p_value = is_circular ? NAN : p,
		};
	}
}

static bool is_large(const struct study *study, const struct series_stratum *stratum)
{
	return study->is_circular ||
	       MIN(stratum->counts[SIDE_BEFORE], stratum->counts[SIDE_AFTER]) >=
	               study->table->config->thresholds.min_requests;
}

/* The strata in which it matters by itself. The one with the most at stake tells the story. */
struct story {
	struct slowdown chief;
	double stake_ns;
	uint32_t others[FINDING_OTHER_GROUPS_MAX];
	size_t other_count;
};

static void add_to_story(struct story *story, struct slowdown slowdown)
{
	story->stake_ns += slowdown.size.stake_ns;
	struct slowdown lesser = slowdown;
	if (slowdown.size.stake_ns > story->chief.size.stake_ns) {
		lesser = story->chief;
		story->chief = slowdown;
	}
	if (lesser.is_real && story->other_count < ARRAY_LEN(story->others))
		story->others[story->other_count++] = lesser.size.stratum;
}

static void tell_story(const struct story *story, struct slowdown *pooled)
{
	if (!story->chief.is_real)
		return;
	double stake_ns = fmax(story->stake_ns, pooled->size.stake_ns);
	*pooled = story->chief;
	pooled->size.stake_ns = stake_ns;
	pooled->other_stratum_count = story->other_count;
	memcpy(pooled->other_strata, story->others, sizeof(story->others));
}

static void judge_strata(const struct series *pooled, const visit_list *visits,
                         const struct burden burdens[SIDE_COUNT], struct slowdown out[SIDE_COUNT])
{
	const struct study *study = pooled->study;
	struct story stories[SIDE_COUNT] = { 0 };
	vec_for_each(stratum, &pooled->strata) {
		if (!is_large(study, stratum))
			continue;
		struct series series = series_make(study, visits, stratum->index);
		struct slowdown found[SIDE_COUNT];
		judge(&series, burdens,
		      (double)series.visits.count / (double)pooled->visits.count / 2, found);
		series_free(&series);
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			if (slowdown_matters(study, &found[side]))
				add_to_story(&stories[side], found[side]);
		}
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		tell_story(&stories[side], &out[side]);
}

void slowdowns_find(const struct study *study, const visit_list *visits,
                    const struct burden burdens[SIDE_COUNT], struct slowdown out[SIDE_COUNT])
{
	struct series series = series_make(study, visits, INDEX_NONE);
	bool has_several = series.strata.count > 1;
	judge(&series, burdens, has_several ? 0.5 : 1, out);
	if (has_several)
		judge_strata(&series, visits, burdens, out);
	series_free(&series);
}
