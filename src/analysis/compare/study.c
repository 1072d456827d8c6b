#include "analysis/compare/study.h"

static double median_latency_ns(const struct stratum *stratum)
{
	size_t count = stratum->members[SIDE_BEFORE].count + stratum->members[SIDE_AFTER].count;
	double *values = NEW(double, count);
	size_t next = 0;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		vec_for_each(member, &stratum->members[side])
			values[next++] = (*member)->latency_ns;
	}
	double median_ns = value_at_rank(values, count, count / 2);
	free(values);
	return median_ns;
}

static void add_stratum(struct study *study, uint32_t index)
{
	const struct stratum *stratum = &study->sides->strata.items[index];
	bool is_comparable = stratum_is_comparable(stratum);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		vec_for_each(member, &stratum->members[side]) {
			study->weights[side] += (*member)->trace->weight;
			study->counts[side] += is_comparable;
			if (is_comparable)
				study->labels[*member - study->table->requests.items] =
					(struct label){ index, side };
		}
	}
	if (is_comparable)
		study->median_ns[index] = median_latency_ns(stratum);
}

struct study study_make(const struct sides *sides, const struct comparison *comparison)
{
	struct study study = {
		.sides = sides,
		.table = sides->table,
		.min_change = comparison->min_change,
		.is_circular = comparison->is_circular,
		.labels = NEW(struct label, sides->table->requests.count),
		.median_ns = NEW(double, sides->strata.count),
	};
	for (size_t i = 0; i < sides->table->requests.count; i++)
		study.labels[i].side = SIDE_NEITHER;
	for (uint32_t i = 0; i < sides->strata.count; i++)
		add_stratum(&study, i);
	return study;
}

void study_free(struct study *study)
{
	free(study->labels);
	free(study->median_ns);
}

double study_min_change_ns(const struct study *study, double latency_ns)
{
	return MAX(study->min_change.share * latency_ns + study->min_change.ns, 1);
}

double study_alpha(size_t count, double share)
{
	return STUDY_ALPHA * (1 / (double)count + share) / 2;
}
