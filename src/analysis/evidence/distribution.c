/* How a group's latency is spread, in size and in time, and a sample that keeps its tail. */
#include "analysis/evidence/parts.h"

static int64_t start_of(const struct request *request)
{
	return request->trace->spans[0].start_ns;
}

static void add_bins(struct evidence *evidence, const struct cohort *whole)
{
	const struct request *slowest[EVIDENCE_BINS] = { 0 };
	for (size_t i = 0; i < whole->count; i++) {
		const struct request *request = whole->members[i];
		size_t bin = evidence_bin_of(evidence, request->latency_ns);
		evidence->bins[bin].weight += request->trace->weight;
		if (!slowest[bin] || request->latency_ns > slowest[bin]->latency_ns)
			slowest[bin] = request;
	}
	for (size_t bin = 0; bin < EVIDENCE_BINS; bin++) {
		if (slowest[bin])
			evidence->bins[bin].slowest =
				(struct example){ .trace = trace_text(slowest[bin]->trace),
				                  .latency_ns = slowest[bin]->latency_ns };
	}
}

static void add_periods(struct evidence *evidence, const struct cohort *whole)
{
	int64_t first_ns = INT64_MAX;
	int64_t last_ns = 0;
	for (size_t i = 0; i < whole->count; i++) {
		first_ns = MIN(first_ns, start_of(whole->members[i]));
		last_ns = MAX(last_ns, start_of(whole->members[i]));
	}
	evidence->start_ns = first_ns;
	evidence->period_ns = (last_ns - first_ns) / EVIDENCE_PERIODS + 1;

	struct sample_list latencies[EVIDENCE_PERIODS] = { 0 };
	for (size_t i = 0; i < whole->count; i++) {
		const struct request *request = whole->members[i];
		size_t period = (start_of(request) - first_ns) / evidence->period_ns;
		sample_list_add(&latencies[period], request->latency_ns, request->trace->weight);
	}
	for (size_t i = 0; i < EVIDENCE_PERIODS; i++) {
		struct sample latency = sample_list_view(&latencies[i]);
		evidence->periods[i] = (struct evidence_period){
			.count = latency.count,
			.p50_ns = sample_quantile(latency, 0.5),
			.p99_ns = sample_quantile(latency, 0.99),
		};
		sample_list_free(&latencies[i]);
	}
}

void evidence_add_distribution(struct evidence *evidence, const struct cohort *whole)
{
	evidence->latency = cohort_summarize(whole);
	add_bins(evidence, whole);
	add_periods(evidence, whole);
}

/* The most that each bin can give, for all together to give at most `size`; but at least one. */
static size_t quota_of_bins(const size_t *counts, size_t size)
{
	for (size_t quota = 1; quota < size; quota++) {
		size_t total = 0;
		for (size_t bin = 0; bin < EVIDENCE_BINS; bin++)
			total += MIN(counts[bin], quota + 1);
		if (total > size)
			return quota;
	}
	return size;
}

static void measure_bins(struct evidence *evidence, const struct cohort *examined, size_t *counts)
{
	for (size_t i = 0; i < examined->count; i++) {
		const struct request *request = examined->members[i];
		size_t index = evidence_bin_of(evidence, request->latency_ns);
		struct evidence_bin *bin = &evidence->bins[index];
		counts[index]++;
		bin->examined_weight += request->trace->weight;
		bin->examined_mean_ns += (request->latency_ns - bin->examined_mean_ns) *
		                         request->trace->weight / bin->examined_weight;
	}
}

void evidence_add_sample(struct evidence *evidence, const struct cohort *examined, size_t size,
                         struct map *sampled)
{
	size_t left[EVIDENCE_BINS] = { 0 };
	measure_bins(evidence, examined, left);
	size_t quota = quota_of_bins(left, size);

	/* Knuth's selection sampling, as a fixed stride could fall in step with the traffic. */
	size_t taken[EVIDENCE_BINS] = { 0 };
	double taken_weights[EVIDENCE_BINS] = { 0 };
	for (size_t i = 0; i < examined->count; i++) {
		const struct request *request = examined->members[i];
		size_t bin = evidence_bin_of(evidence, request->latency_ns);
		struct trace_id id = request->trace->spans[0].trace;
		uint64_t lot = hash_pair(id.low, start_of(request));
		if (lot % left[bin]-- >= quota - taken[bin])
			continue;
		taken[bin]++;
		taken_weights[bin] += request->trace->weight;
		map_set(sampled, (uintptr_t)request, 0, evidence->sample.count);
		vec_push(&evidence->sample,
		         (struct sampled_request){ start_of(request), request->latency_ns,
		                                   request->trace->weight, bin });
	}
	vec_for_each(request, &evidence->sample)
		request->weight *=
			evidence->bins[request->bin].examined_weight / taken_weights[request->bin];
}
