#include "analysis/compare/sizing.h"

#include <math.h>

/* A side's longest times count as no more than the next: one, and one in so many. */
#define FREAKS_ONE_IN 50
#define FREAKS_NEED 4

/* A side's sums over one stratum, or over all. */
struct sums {
	double weight, calls, path_ns, call_ns, latency_ns, log_latency;
	double call_weight, weighted_call_ns; /* a visit off the path counts as one call */
};

static double limit_ns(const struct series *series, enum side side)
{
	size_t count = series->counts[side];
	if (count < FREAKS_NEED)
		return INFINITY;
	double *times = NEW(double, count);
	for (size_t i = 0, next = 0; i < series->visits.count; i++) {
		if (series->observations.items[i].sample == side)
			times[next++] = series->visits.items[i]->call_ns;
	}
	double limit = value_at_rank(times, count, count - 2 - count / FREAKS_ONE_IN);
	free(times);
	return limit;
}

/* Per stratum. The caller frees them. */
static struct sums *sum_side(const struct series *series, enum side side, enum side mix)
{
	struct sums *strata = NEW(struct sums, series->strata.count);
	double limit = limit_ns(series, side);
	for (size_t i = 0; i < series->visits.count; i++) {
		if (series->observations.items[i].sample != side)
			continue;
		const struct visit *visit = series->visits.items[i];
		struct sums *sums = &strata[series->observations.items[i].stratum];
		double weight = series_weight(series, i, mix);
		double call_ns = fmin(visit->call_ns, limit);
		sums->weight += weight;
		sums->calls += weight * visit->calls;
		sums->path_ns += weight * visit->calls * call_ns;
		sums->call_ns += weight * call_ns;
		sums->latency_ns += weight * series_request(series, i)->latency_ns;
		sums->log_latency += weight * log1p(series_request(series, i)->latency_ns);
		sums->call_weight += weight * MAX(visit->calls, 1);
		sums->weighted_call_ns += weight * MAX(visit->calls, 1) * call_ns;
	}
	return strata;
}

static double mean_call_ns(const struct sums *sums)
{
	return sums->weighted_call_ns / sums->call_weight;
}

static double spread_over_side(const struct series *series, enum side side, double ns)
{
	return ns * series->weights[side] / series->study->weights[side];
}

struct size size_of_shift(const struct series *series, enum side slower)
{
	struct sums *slow = sum_side(series, slower, slower);
	struct sums *usual = sum_side(series, side_other(slower), slower);
	struct size size = { .hit_share = 1 };
	double usual_calls = 0;
	double log_latency = 0;
	double most_ns = -INFINITY;
	for (size_t i = 0; i < series->strata.count; i++) {
		double usual_ns = slow[i].calls * mean_call_ns(&usual[i]);
		if (slow[i].path_ns - usual_ns > most_ns) {
			most_ns = slow[i].path_ns - usual_ns;
			size.stratum = series->strata.items[i].index;
		}
		size.usual_ns += usual_ns;
		size.slow_ns += slow[i].path_ns;
		size.usual_call_ns += usual[i].call_ns;
		size.slow_call_ns += slow[i].call_ns;
		size.calls += slow[i].calls;
		log_latency += usual[i].log_latency;
		size.gap_ns += slow[i].latency_ns - usual[i].latency_ns;
		usual_calls += usual[i].calls;
	}
	free(slow);
	free(usual);
	size.latency_ns = expm1(log_latency);
	size.impact_ns = size.hit_ns = size.slow_ns - size.usual_ns;
	size.stake_ns = spread_over_side(series, slower, size.impact_ns);

	/* Calls that came from a side branch used up their slack first, so they count only as far
	 * as the requests really are slower. */
	if (usual_calls < size.calls)
		size_limit(&size, fmax(size.impact_ns * usual_calls / size.calls, size.gap_ns));
	return size;
}

/* Each visit's time on the path beyond what is usual in its stratum. */
struct excesses {
	const struct series *series;
	double *ns, *weights;
	size_t *order;
};

/* The part of the slower side that lies above the cut at which the two sides differ most surely,
 * less the other side's part. */
static double find_hit_share(const struct excesses *excesses, enum side slower)
{
	const struct series *series = excesses->series;
	double above[SIDE_COUNT] = { 0 };
	double best_score = 0;
	double best_share = 0;
	size_t count = series->visits.count;
	for (size_t seen = 1; seen < count; seen++) {
		size_t i = excesses->order[count - seen];
		above[series->observations.items[i].sample] += excesses->weights[i];
		if (excesses->ns[i] == excesses->ns[excesses->order[count - seen - 1]])
			continue;
		double pooled = (double)seen / (double)count;
		double share = above[slower] - above[side_other(slower)];
		double score = share / sqrt(pooled * (1 - pooled));
		if (score > best_score) {
			best_score = score;
			best_share = share;
		}
	}
	return best_share;
}

struct top {
	double median_ns, latency_ns;
	uint32_t stratum; /* of the median */
};

/* Of the part of a side with the largest excesses. The latency is the usual one of its strata. */
static struct top top_of(const struct excesses *excesses, const struct sums *usual, enum side side,
                         double share)
{
	const struct series *series = excesses->series;
	struct top top = { 0 };
	double seen = 0;
	for (size_t rank = series->visits.count; rank-- > 0 && seen < share;) {
		size_t i = excesses->order[rank];
		struct observation observation = series->observations.items[i];
		if (observation.sample != side)
			continue;
		if (seen <= share / 2) {
			top.median_ns = excesses->ns[i];
			top.stratum = series->strata.items[observation.stratum].index;
		}
		double weight = fmin(excesses->weights[i], share - seen);
		const struct sums *sums = &usual[observation.stratum];
		top.latency_ns += weight / share * expm1(sums->log_latency / sums->weight);
		seen += excesses->weights[i];
	}
	return top;
}

struct size size_of_tail(const struct series *series, enum side slower, const struct size *shift)
{
	size_t count = series->visits.count;
	struct sums *usual = sum_side(series, side_other(slower), slower);
	struct excesses excesses = { series, NEW(double, count), NEW(double, count), NULL };
	for (size_t i = 0; i < count; i++) {
		const struct visit *visit = series->visits.items[i];
		double usual_ns = mean_call_ns(&usual[series->observations.items[i].stratum]);
		excesses.ns[i] = visit->calls * (visit->call_ns - usual_ns);
		excesses.weights[i] = series_weight(series, i, slower);
	}
	excesses.order = sample_order((struct sample){ .values = excesses.ns, .count = count });

	struct size size = *shift;
	size.hit_share = find_hit_share(&excesses, slower);
	struct top hit = top_of(&excesses, usual, slower, size.hit_share);
	struct top other = top_of(&excesses, usual, side_other(slower), size.hit_share);
	size.stratum = hit.stratum;
	size.latency_ns = hit.latency_ns;
	size.hit_ns = hit.median_ns - other.median_ns;
	size.impact_ns = size.hit_share * size.hit_ns;
	size.slow_ns = size.usual_ns + size.impact_ns;
	size.stake_ns = spread_over_side(series, slower, size.impact_ns);

	free(usual);
	free(excesses.ns);
	free(excesses.weights);
	free(excesses.order);
	return size;
}

void size_limit(struct size *size, double impact_ns)
{
	if (size->impact_ns <= fmax(impact_ns, 0))
		return;
	double kept = fmax(impact_ns, 0) / size->impact_ns;
	size->impact_ns *= kept;
	size->hit_ns *= kept;
	size->stake_ns *= kept;
}
