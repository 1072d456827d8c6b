#include "analysis/waits/waits.h"

#include <math.h>

#include "analysis/waits/details.h"

#define SHARE_MIN 0.3
#define SHARE_FROM_METRICS_MIN 0.5
/* So that one freak request cannot decide, times count as no more than this one's. */
#define FREAKS_SET_ASIDE 2

struct row {
	uint32_t member;
	double total_ns, wait_ns[WAIT_KIND_COUNT];
};

struct survey {
	const struct cohort *cohort;
	struct locus locus;
	struct passage passage;
	VEC(struct row) rows;
	size_t passing, from_metrics; /* rows with time at the place, and those known by metrics */
};

static bool has_kernel_data(const struct trace *trace)
{
	for (uint32_t i = 0; i <= trace->spans[0].descendants; i++) {
		struct attributes attributes = trace->spans[i].attributes;
		if ((trace->spans[i].flags & SPAN_KERNEL) ||
		    attributes_find(attributes, metric_key(METRIC_CPU_US)))
			return true;
	}
	return false;
}

static void measure(struct survey *survey, uint32_t member)
{
	passage_measure(&survey->passage, survey->cohort->table, survey->cohort->members[member],
	                survey->locus);
}

static void take_rows(struct survey *survey)
{
	const struct passage *passage = &survey->passage;
	for (uint32_t member = 0; member < survey->cohort->count; member++) {
		if (!has_kernel_data(survey->cohort->members[member]->trace))
			continue;
		measure(survey, member);
		if (!passage->is_known)
			continue;
		struct row row = { member, .total_ns = passage->total_ns };
		memcpy(row.wait_ns, passage->wait_ns, sizeof(row.wait_ns));
		vec_push(&survey->rows, row);
		survey->passing += passage->total_ns > 0;
		survey->from_metrics += passage->is_from_metrics;
	}
}

static int compare_rows(const void *left, const void *right)
{
	return COMPARE(((const struct row *)right)->total_ns, ((const struct row *)left)->total_ns);
}

/* The rows are sorted, the longest first. */
static void share_out(const struct survey *survey, size_t slow_count, bool by_mean, double *shares)
{
	const struct row *rows = survey->rows.items;
	size_t count = survey->rows.count;
	double limit_ns = rows[MIN(FREAKS_SET_ASIDE, slow_count - 2)].total_ns;
	double mean_ns = 0;
	vec_for_each(row, &survey->rows)
		mean_ns += fmin(row->total_ns, limit_ns) / (double)count;

	double whole = 0;
	vec_for_each(row, &survey->rows) {
		double total_ns = fmin(row->total_ns, limit_ns);
		double weight = (by_mean ? 1 : total_ns - mean_ns) * total_ns;
		whole += weight;
		for (enum wait_kind wait = WAIT_CPU; wait < WAIT_KIND_COUNT; wait++)
			shares[wait] += weight * row->wait_ns[wait] / fmax(row->total_ns, 1);
	}
	for (enum wait_kind wait = WAIT_CPU; wait < WAIT_KIND_COUNT; wait++)
		shares[wait] = whole > 0 ? fmin(fmax(shares[wait] / whole, 0), 1) : 0;
}

static enum wait_kind chief_wait(const struct wait_summary *summary)
{
	enum wait_kind chief = WAIT_UNKNOWN;
	double least = summary->is_from_metrics ? SHARE_FROM_METRICS_MIN : SHARE_MIN;
	for (enum wait_kind wait = WAIT_CPU; wait < WAIT_KIND_COUNT; wait++) {
		if (summary->shares[wait] >= least &&
		    summary->shares[wait] > summary->shares[chief])
			chief = wait;
	}
	return chief;
}

/* A standard deviation above the mean; or, where most are slow, above the mean at all. */
static double slow_limit_ns(const struct cohort *cohort, const double *place_ns)
{
	struct sample times = sample_with(cohort->latency, place_ns);
	struct moments moments = sample_moments(times);
	return fmin(moments.mean + moments_deviation(moments),
	            fmax(moments.mean, sample_quantile(times, 0.8)));
}

struct wait_summary waits_summarize(const struct cohort *cohort, struct locus locus,
                                    const double *place_ns, bool by_mean)
{
	struct survey survey = { .cohort = cohort, .locus = locus };
	struct wait_summary summary = { 0 };
	take_rows(&survey);
	vec_sort(&survey.rows, compare_rows);
	double slow_ns = survey.rows.count && !by_mean ? slow_limit_ns(cohort, place_ns) : 0;
	vec_for_each(row, &survey.rows)
		summary.request_count += row->total_ns > slow_ns;

	if (survey.rows.items && summary.request_count >= WAIT_REQUESTS_MIN) {
		summary.is_from_metrics = 2 * survey.from_metrics > survey.passing;
		share_out(&survey, summary.request_count, by_mean, summary.shares);
		summary.kind = chief_wait(&summary);
		struct details details = { 0 };
		for (size_t i = 0; i < summary.request_count; i++) {
			measure(&survey, survey.rows.items[i].member);
			details_add(&details, &survey.passage, summary.kind);
		}
		details_finish(&details, &summary);
	}
	vec_free(&survey.rows);
	vec_free(&survey.passage.overlaps);
	return summary;
}
