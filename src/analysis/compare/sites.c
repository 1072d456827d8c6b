#include "analysis/compare/sites.h"

#include <math.h>

#include "analysis/compare/services.h"

/* Once a service is known to be slower, it takes only this to say where. */
#define VOUCHED_ALPHA 0.05

/* One request's time at one site. */
struct tally {
	uint32_t path_calls, all_calls;
	double path_ns, all_ns;
};

struct survey {
	const struct study *study;
	struct site_change *changes;
	struct tally *tallies; /* per site; zero between requests */
};

static void visit_sites(struct survey *survey, uint32_t index)
{
	const struct edge_table *table = survey->study->table;
	const struct request *request = &table->requests.items[index];
	request_for_each_piece(piece, request) {
		struct tally *tally = &survey->tallies[piece_site(table, piece)];
		bool is_last = piece->segment.before == SPAN_NONE;
		tally->all_calls += is_last;
		tally->all_ns += piece->time_ns;
		tally->path_calls += is_last && !piece->segment.branch;
		tally->path_ns += piece->segment.branch ? 0 : piece->time_ns;
	}
	request_for_each_piece(piece, request) {
		uint32_t site = piece_site(table, piece);
		struct tally tally = survey->tallies[site];
		if (!tally.all_calls)
			continue;
		vec_push(&survey->changes[site].visits,
		         visit_of_times(survey->study, index, tally.path_calls, tally.path_ns,
		                        tally.all_calls, tally.all_ns));
		survey->tallies[site] = (struct tally){ 0 };
	}
}

/* Of a site's times on the critical path: their sum, and that of their squared deviations. */
struct bulk {
	double ns, squares;
};

static struct bulk bulk_of(const visit_list *visits)
{
	struct bulk bulk = { 0 };
	vec_for_each(visit, visits)
		bulk.ns += visit->calls * visit->call_ns;
	vec_for_each(visit, visits) {
		double deviation = visit->calls * visit->call_ns - bulk.ns / (double)visits->count;
		bulk.squares += deviation * deviation;
	}
	return bulk;
}

static void share_out(struct site_change *sites, size_t count)
{
	struct bulk total = { 1, 1 };
	for (size_t i = 0; i < count; i++) {
		struct bulk bulk = bulk_of(&sites[i].visits);
		total.ns += bulk.ns;
		total.squares += bulk.squares;
	}
	for (size_t i = 0; i < count; i++) {
		struct bulk bulk = bulk_of(&sites[i].visits);
		sites[i].share = (bulk.ns / total.ns + bulk.squares / total.squares) / 2;
	}
}

/* Strata in which only the slower side passes the site say nothing of its slowdown, but suffer it
 * too. Returns by how much they multiply its calls. */
static double calls_beyond_strata(const struct study *study, const visit_list *visits,
                                  enum side slower)
{
	bool *is_shared = NEW(bool, study->sides->strata.count);
	vec_for_each(visit, visits)
		is_shared[study->labels[visit->request].stratum] |=
			study->labels[visit->request].side != slower;
	double all = 0;
	double shared = 0;
	vec_for_each(visit, visits) {
		struct label label = study->labels[visit->request];
		double weight = study->table->requests.items[visit->request].trace->weight;
		double calls = label.side == slower ? weight * visit->calls : 0;
		all += calls;
		shared += is_shared[label.stratum] ? calls : 0;
	}
	free(is_shared);
	return shared > 0 ? all / shared : 1;
}

static void judge_site(const struct study *study, struct site_change *site)
{
	double own_alpha = study_alpha(study->table->sites.count, site->share);
	struct burden burdens[SIDE_COUNT];
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		bool is_vouched = site->service_p[side] <= STUDY_ALPHA;
		burdens[side] =
			(struct burden){ is_vouched ? VOUCHED_ALPHA : own_alpha, is_vouched };
	}
	slowdowns_find(study, &site->visits, burdens, site->slowdowns);

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		struct slowdown *slowdown = &site->slowdowns[side];
		if (!slowdown->is_real)
			continue;
		slowdown->size.stake_ns *= calls_beyond_strata(study, &site->visits, side);
		if (burdens[side].is_vouched)
			slowdown->p_value = fmin(slowdown->p_value * VOUCHED_ALPHA / own_alpha,
			                         site->service_p[side]);
	}
}

struct site_change *site_changes_find(const struct study *study)
{
	size_t count = study->table->sites.count;
	struct survey survey = {
		.study = study,
		.changes = NEW(struct site_change, count),
		.tallies = NEW(struct tally, count),
	};
	for (uint32_t i = 0; i < study->table->requests.count; i++) {
		if (study->labels[i].side != SIDE_NEITHER)
			visit_sites(&survey, i);
	}
	share_out(survey.changes, count);
	for (size_t i = 0; i < count; i++) {
		survey.changes[i].service_p[SIDE_BEFORE] = 1;
		survey.changes[i].service_p[SIDE_AFTER] = 1;
	}
	if (!study->is_circular)
		services_test(study, survey.changes);
	for (size_t i = 0; i < count; i++)
		judge_site(study, &survey.changes[i]);
	free(survey.tallies);
	return survey.changes;
}

void site_changes_free(const struct study *study, struct site_change *changes)
{
	for (size_t i = 0; i < study->table->sites.count; i++)
		vec_free(&changes[i].visits);
	free(changes);
}
