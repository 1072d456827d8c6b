#include "analysis/compare/sites.h"

/* One request's time at one site. */
struct tally {
	uint32_t path_calls, all_calls;
	double path_ns, all_ns;
};

struct survey {
	const struct study *study;
	struct site_change *changes;
	struct tally *tallies; /* per site; zero between requests */
	double *site_ns;       /* per site, over all requests */
	double total_ns;
};

static void visit_sites(struct survey *survey, uint32_t index)
{
	const struct edge_table *table = survey->study->table;
	const struct request *request = &table->requests.items[index];
	const struct piece *end = request->pieces + request->piece_count;
	for (const struct piece *piece = request->pieces; piece < end; piece++) {
		struct tally *tally = &survey->tallies[piece_site(table, piece)];
		bool is_last = piece->segment.before == SPAN_NONE;
		tally->all_calls += is_last;
		tally->all_ns += piece->time_ns;
		tally->path_calls += is_last && !piece->segment.branch;
		tally->path_ns += piece->segment.branch ? 0 : piece->time_ns;
	}
	for (const struct piece *piece = request->pieces; piece < end; piece++) {
		uint32_t site = piece_site(table, piece);
		struct tally tally = survey->tallies[site];
		if (!tally.all_calls)
			continue;
		vec_push(&survey->changes[site].visits,
		         visit_of_times(survey->study, index, tally.path_calls, tally.path_ns,
		                        tally.all_calls, tally.all_ns));
		survey->site_ns[site] += tally.path_ns;
		survey->total_ns += tally.path_ns;
		survey->tallies[site] = (struct tally){ 0 };
	}
}

struct site_change *site_changes_find(const struct study *study)
{
	size_t count = study->table->sites.count;
	struct survey survey = {
		.study = study,
		.changes = NEW(struct site_change, count),
		.tallies = NEW(struct tally, count),
		.site_ns = NEW(double, count),
	};
	for (uint32_t i = 0; i < study->table->requests.count; i++) {
		if (study->labels[i].side != SIDE_NEITHER)
			visit_sites(&survey, i);
	}
	for (size_t i = 0; i < count; i++) {
		double alpha = study_alpha(count, survey.site_ns[i] / MAX(survey.total_ns, 1));
		slowdowns_find(study, &survey.changes[i].visits, alpha,
		               survey.changes[i].slowdowns);
	}
	free(survey.tallies);
	free(survey.site_ns);
	return survey.changes;
}

void site_changes_free(const struct study *study, struct site_change *changes)
{
	for (size_t i = 0; i < study->table->sites.count; i++)
		vec_free(&changes[i].visits);
	free(changes);
}
