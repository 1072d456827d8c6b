#include "analysis/compare/services.h"

#include <math.h>

/* The links of one service, or its operations. */
struct family {
	VEC(uint32_t) sites;
	double share;
};

typedef VEC(struct family) family_list;

struct mean {
	double sum;
	size_t count;
};

static void join(family_list *families, struct map *positions, const struct symbol *service,
                 bool is_link, uint32_t site, double share)
{
	uint32_t position = map_get_or_add(positions, service->hash, is_link, families->count);
	if (position >= families->count)
		vec_push(families, (struct family){ 0 });
	vec_push(&families->items[position].sites, site);
	families->items[position].share += share;
}

static family_list list_families(const struct study *study, const struct site_change *sites)
{
	family_list families = { 0 };
	struct map positions = { 0 };
	for (uint32_t i = 0; i < study->table->sites.count; i++) {
		struct place place = edge_table_place(study->table, i);
		const struct symbol *peer = place.callee.service;
		double share = peer ? sites[i].share / 2 : sites[i].share;
		if (!sites[i].visits.count)
			continue;
		join(&families, &positions, place.operation.service, peer != NULL, i, share);
		if (peer && peer != place.operation.service)
			join(&families, &positions, peer, true, i, share);
	}
	map_free(&positions);
	return families;
}

/* `scores` has one for each request. Those that it touches first are added to the list. */
static void add_scores(const struct study *study, const visit_list *visits, struct mean *scores,
                       visit_list *touched)
{
	struct mean *usual = NEW(struct mean, study->sides->strata.count);
	vec_for_each(visit, visits) {
		usual[study->labels[visit->request].stratum].sum += visit->level;
		usual[study->labels[visit->request].stratum].count++;
	}
	vec_for_each(visit, visits) {
		struct mean level = usual[study->labels[visit->request].stratum];
		if (!scores[visit->request].count++)
			vec_push(touched, (struct visit){ .request = visit->request });
		scores[visit->request].sum += visit->level - level.sum / (double)level.count;
	}
	free(usual);
}

static int compare_requests(const void *left, const void *right)
{
	return COMPARE(((const struct visit *)left)->request,
	               ((const struct visit *)right)->request);
}

static void test_family(const struct study *study, const struct family *family,
                        const struct site_change *sites, struct mean *scores,
                        double out_p[SIDE_COUNT])
{
	visit_list visits = { 0 };
	vec_for_each(site, &family->sites)
		add_scores(study, &sites[*site].visits, scores, &visits);
	vec_sort(&visits, compare_requests);
	vec_for_each(visit, &visits) {
		visit->level = scores[visit->request].sum / (double)scores[visit->request].count;
		scores[visit->request] = (struct mean){ 0 };
	}
	struct series series = series_make(study, &visits, INDEX_NONE);
	struct side_evidence evidence[SIDE_COUNT];
	series_test(&series, evidence);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		out_p[side] = series_p_value(&series, evidence[side], false);
	series_free(&series);
	vec_free(&visits);
}

void services_test(const struct study *study, struct site_change *sites)
{
	family_list families = list_families(study, sites);
	struct mean *scores = NEW(struct mean, study->table->requests.count);
	vec_for_each(family, &families) {
		if (family->sites.count < 2)
			continue;
		double p_values[SIDE_COUNT];
		test_family(study, family, sites, scores, p_values);
		double correction = STUDY_ALPHA / study_alpha(families.count, family->share);
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			double p = correction * p_values[side];
			vec_for_each(site, &family->sites)
				sites[*site].service_p[side] =
					fmin(sites[*site].service_p[side], p);
		}
	}
	free(scores);
	vec_for_each(family, &families)
		vec_free(&family->sites);
	vec_free(&families);
}
