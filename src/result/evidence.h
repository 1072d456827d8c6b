/* The evidence on one group, from which a person can check a finding. It owes nothing to the
 * traces, and its size does not depend on their number. A zeroed one is of no requests. */
#pragma once

#include "base/vec.h"
#include "result/finding.h"

#define EVIDENCE_BINS 48
#define EVIDENCE_PERIODS 60
#define EVIDENCE_STEPS_MAX 12
#define EVIDENCE_VARIABLES_MAX 8

/* Requests of about the same latency. The bins rise in equal ratios. */
struct evidence_bin {
	double weight;
	struct example slowest;
	double examined_weight, examined_mean_ns;
};

struct evidence_period {
	size_t count;
	double p50_ns, p99_ns;
};

/* A place on the critical path. */
struct evidence_step {
	struct time_sink time;
	struct frame after, before; /* as a finding's */
	bool is_finding;
	double position; /* of its time, from 0 at the path's first piece to 1 after its last */
	double means_by_bin_ns[EVIDENCE_BINS];
};

/* The requests that have certain values of a variable. */
struct evidence_part {
	struct bin bin;
	double histogram[EVIDENCE_BINS];
};

struct category_name {
	char text[48];
};

struct evidence_variable {
	const struct symbol *name;
	struct frame owner;
	double correlation;
	VEC(struct category_name) categories; /* none for a quantity */
	VEC(struct evidence_part) parts;
	double *values; /* for each sampled request: a number, a category's index, or NAN */
};

struct sampled_request {
	int64_t start_ns;
	double latency_ns, weight;
	size_t bin;
};

struct evidence {
	const struct symbol *type; /* the group, before expectations divide it */

	/* Of all its requests. */
	struct latency_summary latency;
	struct evidence_bin bins[EVIDENCE_BINS];
	int64_t start_ns, period_ns;
	struct evidence_period periods[EVIDENCE_PERIODS];

	/* The rest is of the examined: all but those for which the finding's point was off. */
	size_t unrecorded_count;
	bool is_folded;       /* calls that only some recorded count as their callers' time */
	size_t outlier_count; /* they are in the bins and the sample, and in no other figure */
	double examined_mean_ns, examined_cov;
	VEC(struct evidence_step) steps; /* the largest places, in order of time */
	VEC(struct evidence_variable) variables;
	VEC(struct sampled_request) sample; /* in order of start, and alike many from each bin */
};

double evidence_bin_start_ns(const struct evidence *evidence, size_t bin);
size_t evidence_bin_of(const struct evidence *evidence, double latency_ns);
void evidence_free(struct evidence *evidence);
