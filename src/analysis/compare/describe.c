#include "analysis/compare/describe.h"

#include <math.h>

#include "analysis/variance/describe.h"
#include "analysis/waits/waits.h"

#define COMPANION_SHARE_MIN 0.01

/* The requests that a symptom's size is of, and each one's time at its place. */
struct witnesses {
	struct cohort cohort;
	double *place_ns;
};

static struct witnesses call_witnesses(const struct study *study, const struct symptom *symptom,
                                       bool with_before)
{
	request_list members = { 0 };
	double *place_ns = NEW(double, symptom->visits->count);
	vec_for_each(visit, symptom->visits) {
		if (!symptom_covers(study, symptom, visit, SIDE_AFTER) &&
		    !(with_before && symptom_covers(study, symptom, visit, SIDE_BEFORE)))
			continue;
		place_ns[members.count] = visit->calls * visit->call_ns;
		vec_push(&members, &study->table->requests.items[visit->request]);
	}
	struct witnesses witnesses = { cohort_make(study->table, &members), place_ns };
	vec_free(&members);
	return witnesses;
}

static void witnesses_free(struct witnesses *witnesses)
{
	cohort_free(&witnesses->cohort);
	free(witnesses->place_ns);
}

static uint32_t chief_context(const struct cohort *cohort, uint32_t site)
{
	contribution_list edges = cohort_edges_of_site(cohort, site);
	vec_sort(&edges, contribution_compare_means);
	uint32_t context =
		edges.count ? cohort->table->edges.items[edges.items[0].index].context : INDEX_NONE;
	vec_free(&edges);
	return context;
}

static void describe_place(struct finding *finding, const struct study *study,
                           const struct symptom *symptom)
{
	struct witnesses slow = call_witnesses(study, symptom, false);
	struct suspect suspect = {
		.site = { .index = symptom->site, .calls = symptom->slowdown.size.calls },
		.place = symptom->place,
		.critical_ns = slow.place_ns,
	};
	uint32_t context = symptom->context != INDEX_NONE
	                           ? symptom->context
	                           : chief_context(&slow.cohort, symptom->site);
	describe_in_context(finding, &slow.cohort, &suspect, context);
	finding->latency = cohort_summarize(&slow.cohort);
	witnesses_free(&slow);
}

/* Over both sides, the place's time varies by what was added. So the waits that go with it are the
 * new ones, and not those that it always had. */
static void describe_wait(struct finding *finding, const struct study *study,
                          const struct symptom *symptom)
{
	struct witnesses all = call_witnesses(study, symptom, true);
	finding->wait = waits_summarize(&all.cohort, (struct locus){ symptom->site, INDEX_NONE },
	                                all.place_ns, false);
	witnesses_free(&all);
}

static void describe_others(struct finding *finding, const struct study *study,
                            const struct slow_cause *cause)
{
	const struct symptom *leader = cause->symptoms.items;
	for (size_t i = 0; i < leader->slowdown.other_stratum_count; i++)
		finding_add_other_group(
			finding, study->sides->strata.items[leader->slowdown.other_strata[i]].name);
	for (size_t i = 1; i < MIN(cause->symptoms.count, FINDING_COMPANIONS_MAX + 1); i++) {
		const struct symptom *other = &cause->symptoms.items[i];
		double share = other->slowdown.size.stake_ns / cause->stake_ns;
		if (share >= COMPANION_SHARE_MIN)
			finding->companions[finding->companion_count++] =
				(struct companion){ other->place, share, NAN, NAN };
	}
}

struct finding cause_describe(const struct study *study, const struct slow_cause *cause,
                              const struct symbol *condition)
{
	const struct symptom *leader = cause->symptoms.items;
	const struct slowdown *slowdown = &leader->slowdown;
	const struct size *size = &slowdown->size;
	struct finding finding = {
		.kind = FINDING_REGRESSION,
		.group = study->sides->strata.items[size->stratum].name,
		.blamed = leader->blamed,
		.share = cause->impact_ns / fmax(size->gap_ns, cause->impact_ns),
		.impact_ns = cause->impact_ns,
		.stake_ns = cause->stake_ns,
		.regression = {
			.extent = cause->extent,
			.place_count = cause->symptoms.count,
			.time_ns = { size->usual_ns, size->slow_ns },
			.requests = { (double)slowdown->counts[SIDE_BEFORE], (double)slowdown->counts[SIDE_AFTER] },
			.is_pooled = slowdown->is_pooled,
			.usual_latency_ns = size->latency_ns,
			.hit_share = size->hit_share,
			.hit_ns = size->hit_ns,
			.p_value = slowdown->p_value,
			.condition = condition,
			.structure = leader->structure,
		},
	};
	describe_place(&finding, study, leader);
	describe_wait(&finding, study, leader);
	describe_others(&finding, study, cause);
	return finding;
}

struct side_note slowdown_note(const struct study *study, struct place place,
                               const struct slowdown *slowdown, struct figures time_ns)
{
	return (struct side_note){
		.place = place,
		.group = slowdown->is_pooled
		                 ? NULL
		                 : study->sides->strata.items[slowdown->size.stratum].name,
		.time_ns = time_ns,
		.hit_share = slowdown->size.hit_share,
		.p_value = slowdown->p_value,
	};
}
