#include "analysis/variance/judge.h"

#include <math.h>

#include "analysis/variables/explain.h"
#include "analysis/variance/describe.h"
#include "analysis/variance/spread.h"
#include "stats/shape.h"
#include "stats/significance.h"

#define SHARE_MIN 0.2
#define ENOUGH_TO_LEAD 0.5
#define TAIL_PART_MIN 0.25   /* of a suspect's share, that its share of the tail must reach */
#define STAKE_PART_MIN 0.002 /* of all the system's request time */
#define RESOLUTION_PART 0.05 /* of the median latency: smaller differences make no shape */
#define STALLS_MIN 3
#define EXPLAINED_MIN 0.5
#define ERRATIC_COV_MIN 0.6
#define ERRATIC_OVER_PEERS 2.0
#define PEER_PART_MIN 0.02    /* of the mean latency */
#define WILD_OVER_THRESHOLD 4 /* a group this far over the threshold needs no other sign */
#define REPEATS_OVER_THRESHOLD 2
#define IRREGULAR_REPEATS_OVER_THRESHOLD 1.5
#define SLOW_OVER_MEDIAN 3
#define BATCH_WAIT_NS 1e6

struct trial {
	const struct cohort *cohort;
	const struct standards *standards;
	struct suspects suspects;
	double least_cov; /* the lower confidence bound */
};

struct population population_of(struct sample latency)
{
	struct moments moments = sample_moments(latency);
	size_t *order = sample_order(latency);
	struct population population = {
		.weight = moments.weight,
		.mean_ns = moments.mean,
		.median_ns = sample_ordered_quantile(latency, order, 0.5),
		.tail_ns = sample_ordered_quantile(latency, order, 0.9),
	};
	free(order);
	return population;
}

static double stake_of(const struct cohort *cohort, const struct standards *standards,
                       double impact_ns)
{
	return impact_ns * cohort->moments.weight / standards->population.weight;
}

static bool is_worth_reporting(const struct cohort *cohort, const struct standards *standards,
                               double impact_ns)
{
	return impact_ns >= standards->thresholds.min_impact_ns &&
	       stake_of(cohort, standards, impact_ns) >=
	               STAKE_PART_MIN * standards->population.mean_ns;
}

/* Whether a few of `times_ns` exceed their median by a whole usual latency. Stalls can be too rare
 * to lift the group's CoV. */
static bool has_stalls(const struct cohort *cohort, const double *times_ns)
{
	double limit_ns =
		sample_quantile(sample_with(cohort->latency, times_ns), 0.5) + cohort->median_ns;
	size_t stalls = 0;
	for (size_t i = 0; i < cohort->count; i++)
		stalls += times_ns[i] > limit_ns;
	return stalls >= STALLS_MIN;
}

/* Its spread where it runs, set against the usual spread of the other sites. */
static bool is_erratic(const struct trial *trial, const struct cluster *cluster)
{
	double covs[SUSPECTS_MAX];
	double means[SUSPECTS_MAX];
	size_t peers = 0;
	for (size_t i = 0; i < trial->suspects.count; i++) {
		const struct moments *taken = &trial->suspects.items[i].taken;
		if (cluster->members[i] ||
		    taken->mean < PEER_PART_MIN * trial->cohort->moments.mean)
			continue;
		covs[peers] = moments_cov(*taken);
		means[peers++] = taken->mean;
	}
	double usual_cov = sample_quantile((struct sample){ covs, means, peers }, 0.5);
	struct sample times = sample_with(trial->cohort->latency, cluster->leader->taken_ns);
	double least_cov = cov_lower_bound(times, trial->standards->alpha);
	return least_cov >= fmax(ERRATIC_COV_MIN, ERRATIC_OVER_PEERS * usual_cov);
}

/* The members' time together, since each may be slowed by too little to show a shape. */
static bool is_irregular(const struct trial *trial, const struct cluster *cluster)
{
	const struct cohort *cohort = trial->cohort;
	double *joint_ns = NEW(double, cohort->count);
	for (size_t i = 0; i < trial->suspects.count; i++) {
		for (size_t member = 0; cluster->members[i] && member < cohort->count; member++)
			joint_ns[member] += trial->suspects.items[i].taken_ns[member];
	}
	double resolution_ns = RESOLUTION_PART * cohort->median_ns;
	bool irregular = shape_is_irregular(sample_with(cohort->latency, cluster->leader->taken_ns),
	                                    resolution_ns) ||
	                 shape_is_irregular(sample_with(cohort->latency, joint_ns), resolution_ns);
	free(joint_ns);
	return irregular;
}

static bool varies_by(const struct trial *trial, double times_threshold)
{
	return trial->least_cov >= times_threshold * trial->standards->thresholds.cov;
}

static bool is_wild(const struct trial *trial, const struct cluster *cluster)
{
	return cluster->leader == trial->suspects.items && varies_by(trial, WILD_OVER_THRESHOLD);
}

/* NULL if no variable accounts for most of the place's variance. */
static const struct variable *explanation_of(const struct finding *finding)
{
	for (size_t i = 0; i < finding->variable_count; i++) {
		if (finding->variables[i].explained >= EXPLAINED_MIN &&
		    finding->variables[i].source != VARIABLE_METRIC)
			return &finding->variables[i];
	}
	return NULL;
}

static bool stands_out(const struct trial *trial, const struct cluster *cluster,
                       const struct finding *finding)
{
	bool stalls = has_stalls(trial->cohort, cluster->leader->taken_ns);
	if (!varies_by(trial, 1))
		return stalls && is_irregular(trial, cluster);

	/* A loop over a few items varies by design, and its count always explains it. */
	const struct variable *explanation = explanation_of(finding);
	if (explanation && explanation->source == VARIABLE_REPEATS)
		return stalls || varies_by(trial, REPEATS_OVER_THRESHOLD) ||
		       (varies_by(trial, IRREGULAR_REPEATS_OVER_THRESHOLD) &&
		        is_irregular(trial, cluster));

	return explanation || is_wild(trial, cluster) || is_irregular(trial, cluster) ||
	       is_erratic(trial, cluster);
}

static bool deserves_a_look(const struct trial *trial, const struct cluster *cluster)
{
	const struct suspect *leader = cluster->leader;
	double impact_ns = cluster->joint_share * moments_deviation(trial->cohort->moments);
	if (!is_worth_reporting(trial->cohort, trial->standards, impact_ns))
		return false;
	/* An event loop takes requests in batches by design. */
	if (leader->place.operation.name == SYMBOL(OTHER_REQUESTS_NAME) &&
	    impact_ns < BATCH_WAIT_NS)
		return false;
	return cluster->joint_share >= SHARE_MIN &&
	       (is_wild(trial, cluster) || leader->tail_share >= TAIL_PART_MIN * leader->share);
}

static struct finding variance_finding(const struct trial *trial, struct frame blamed, double share,
                                       double joint_share)
{
	const struct cohort *cohort = trial->cohort;
	double impact_ns = joint_share * moments_deviation(cohort->moments);
	return (struct finding){
		.kind = FINDING_VARIANCE,
		.blamed = blamed,
		.share = share,
		.impact_ns = impact_ns,
		.stake_ns = stake_of(cohort, trial->standards, impact_ns),
		.rarity = cohort->moments.kurtosis,
	};
}

/* Takes over the bins. */
static void add_finding(struct judgement *out, const struct finding *finding, uint8_t *bins)
{
	if (!out->findings.count && !finding->tentative && finding->bin_count)
		out->bins = bins;
	else
		free(bins);
	vec_push(&out->findings, *finding);
}

static void try_cluster(const struct trial *trial, const struct cluster *cluster,
                        struct judgement *out)
{
	const struct cohort *cohort = trial->cohort;
	struct finding finding =
		variance_finding(trial, cluster->blamed, cluster->share, cluster->joint_share);
	uint32_t edge = describe_suspect(&finding, cohort, cluster->leader);
	describe_companions(&finding, cohort, &trial->suspects, cluster);
	uint8_t *bins = explain_place(cohort, edge, cluster->leader->taken_ns,
	                              trial->standards->alpha, &finding);
	finding.tentative = !stands_out(trial, cluster, &finding);
	add_finding(out, &finding, bins);
}

static void try_spread(const struct trial *trial, struct judgement *out)
{
	const struct cohort *cohort = trial->cohort;
	bool is_troubled =
		varies_by(trial, WILD_OVER_THRESHOLD) ||
		(varies_by(trial, 1) && has_stalls(cohort, cohort->latency.values) &&
	         shape_is_irregular(cohort->latency, RESOLUTION_PART * cohort->median_ns));
	if (!is_troubled || !trial->suspects.count)
		return;

	struct spread spread = spread_find(cohort);
	const struct suspect *suspect = &spread.suspect;
	double share = fmin(suspect->share, 1);
	struct finding finding = variance_finding(trial, suspect->place.operation, share, share);
	if (share >= SHARE_MIN && is_worth_reporting(cohort, trial->standards, finding.impact_ns)) {
		finding.is_spread = true;
		describe_in_context(&finding, cohort, suspect,
		                    cohort->table->edges.items[spread.edge].context);
		uint8_t *bins = explain_place(cohort, spread.edge, suspect->taken_ns,
		                              trial->standards->alpha, &finding);
		add_finding(out, &finding, bins);
	}
	suspect_free(&spread.suspect);
}

struct judgement judge_variance(const struct cohort *cohort, const struct standards *standards)
{
	struct judgement judgement = { 0 };
	struct trial trial = { .cohort = cohort, .standards = standards };
	if (!is_worth_reporting(cohort, standards, moments_deviation(cohort->moments)))
		return judgement;
	trial.least_cov = cov_lower_bound(cohort->latency, standards->alpha);
	if (trial.least_cov < standards->thresholds.cov) {
		judgement.undecided = moments_cov(cohort->moments) >= 2 * standards->thresholds.cov;
		if (!has_stalls(cohort, cohort->latency.values))
			return judgement;
	}

	contribution_list sites = cohort_sites(cohort);
	vec_sort(&sites, contribution_compare_shares);
	trial.suspects = suspects_measure(cohort, &sites, SUSPECTS_MAX);
	bool taken[SUSPECTS_MAX] = { false };
	bool has_leader = false;
	for (size_t leader = 0; leader < trial.suspects.count; leader++) {
		if (taken[leader] || trial.suspects.items[leader].share <= 0)
			continue;
		struct cluster cluster = cluster_around(cohort, &trial.suspects, leader, taken);
		for (size_t i = 0; i < trial.suspects.count; i++)
			taken[i] |= cluster.members[i];
		has_leader |= cluster.joint_share >= ENOUGH_TO_LEAD;
		if (deserves_a_look(&trial, &cluster))
			try_cluster(&trial, &cluster, &judgement);
	}
	if (!judgement.findings.count && !has_leader)
		try_spread(&trial, &judgement);
	suspects_free(&trial.suspects);
	vec_free(&sites);
	return judgement;
}

/* The median too, or a few stalls would make a group slow that is only erratic. */
static bool is_consistently_slow(const struct cohort *cohort, const struct population *population)
{
	return cohort->moments.mean >= population->tail_ns &&
	       cohort->median_ns >= SLOW_OVER_MEDIAN * population->median_ns;
}

struct judgement judge_slowness(const struct cohort *cohort, const struct standards *standards)
{
	struct judgement judgement = { 0 };
	if (!is_consistently_slow(cohort, &standards->population))
		return judgement;

	contribution_list sites = cohort_sites(cohort);
	vec_sort(&sites, contribution_compare_means);
	struct suspects largest = suspects_measure(cohort, &sites, 1);
	const struct suspect *suspect = &largest.items[0];
	double share = largest.count ? suspect->site.mean_ns / fmax(cohort->moments.mean, 1) : 0;
	if (share >= SHARE_MIN && is_worth_reporting(cohort, standards, suspect->site.mean_ns)) {
		struct finding finding = {
			.kind = FINDING_SLOW,
			.blamed = place_far_end(suspect->place),
			.share = share,
			.impact_ns = suspect->site.mean_ns,
			.stake_ns = stake_of(cohort, standards, suspect->site.mean_ns),
			.rarity = 1,
		};
		describe_suspect(&finding, cohort, suspect);
		vec_push(&judgement.findings, finding);
	}
	suspects_free(&largest);
	vec_free(&sites);
	return judgement;
}

void judgement_free(struct judgement *judgement)
{
	vec_free(&judgement->findings);
	free(judgement->bins);
}
