#include "analysis/compare/series.h"

#include <assert.h>
#include <math.h>

/* Times are compared by their ratio, in which those below this part of the latency count as 0. */
#define NEGLIGIBLE_PART 0.001
/* Where calls are either fast or slow, fewer than this fall apart by chance too often. */
#define LEAP_VISITS_MIN 8

struct visit visit_of_times(const struct study *study, uint32_t request, uint32_t path_calls,
                            double path_ns, uint32_t all_calls, double all_ns)
{
	double negligible_ns = NEGLIGIBLE_PART * study->median_ns[study->labels[request].stratum];
	double mean_ns = all_ns / all_calls;
	return (struct visit){
		.request = request,
		.calls = path_calls,
		.call_ns = path_calls ? path_ns / path_calls : mean_ns,
		.level = log(mean_ns + negligible_ns + 1),
	};
}

static void add_visit(struct series *series, const struct visit *visit, uint32_t position)
{
	enum side side = series->study->labels[visit->request].side;
	double weight = series->study->table->requests.items[visit->request].trace->weight;
	assert(position < series->strata.count);
	vec_push(&series->visits, visit);
	vec_push(&series->observations, (struct observation){ visit->level, position, side });
	series->strata.items[position].counts[side]++;
	series->strata.items[position].weights[side] += weight;
	series->counts[side]++;
	series->weights[side] += weight;
}

struct series series_make(const struct study *study, const visit_list *visits,
                          uint32_t only_stratum)
{
	struct {
		bool has[SIDE_COUNT], is_listed;
		uint32_t position;
	} *strata = memory_alloc(study->sides->strata.count, sizeof(*strata));
	vec_for_each(visit, visits) {
		struct label label = study->labels[visit->request];
		if (only_stratum == INDEX_NONE || label.stratum == only_stratum)
			strata[label.stratum].has[label.side] = true;
	}

	struct series series = { .study = study };
	vec_for_each(visit, visits) {
		uint32_t index = study->labels[visit->request].stratum;
		if (!strata[index].has[SIDE_BEFORE] || !strata[index].has[SIDE_AFTER])
			continue;
		if (!strata[index].is_listed) {
			strata[index].is_listed = true;
			strata[index].position = series.strata.count;
			vec_push(&series.strata, (struct series_stratum){ .index = index });
		}
		add_visit(&series, visit, strata[index].position);
	}
	free(strata);
	return series;
}

void series_free(struct series *series)
{
	vec_free(&series->visits);
	vec_free(&series->observations);
	vec_free(&series->strata);
}

void series_test(const struct series *series, struct side_evidence out[SIDE_COUNT])
{
	two_samples_test((struct two_samples){ series->observations.items,
	                                       series->observations.count, series->strata.count },
	                 out);
}

double series_p_value(const struct series *series, struct side_evidence evidence, bool is_vouched)
{
	if (!is_vouched && series->visits.count < LEAP_VISITS_MIN)
		evidence.leap = 1;
	return evidence_p_value(evidence);
}

double series_weight(const struct series *series, size_t index, enum side mix)
{
	struct observation observation = series->observations.items[index];
	const struct series_stratum *stratum = &series->strata.items[observation.stratum];
	return series_request(series, index)->trace->weight / stratum->weights[observation.sample] *
	       stratum->weights[mix] / series->weights[mix];
}
