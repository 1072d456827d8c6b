#include "analysis/evidence/parts.h"

/* A finding's id is a hash of its kind and of whom it blames, so it tells where to look, even once
 * the finding is over. */
static bool is_blamed(struct place place, enum finding_kind kind, uint32_t id)
{
	struct finding suspected = { .kind = kind, .place = place, .blamed = place.operation };
	if (finding_id(&suspected) == id)
		return true;
	if (!place.callee.name)
		return false;
	suspected.blamed = place.callee;
	return finding_id(&suspected) == id;
}

struct focus focus_find(const struct cohort *cohort, uint32_t id)
{
	contribution_list sites = cohort_sites(cohort);
	struct focus focus = { .site = INDEX_NONE };
	for (enum finding_kind kind = FINDING_VARIANCE; id && kind <= FINDING_STALL; kind++) {
		vec_sort(&sites, kind == FINDING_VARIANCE ? contribution_compare_shares
		                                          : contribution_compare_means);
		vec_for_each(site, &sites) {
			if (!focus.is_finding &&
			    is_blamed(edge_table_place(cohort->table, site->index), kind, id))
				focus = (struct focus){ site->index, true, kind, id };
		}
	}
	vec_sort(&sites, contribution_compare_shares);
	if (!focus.is_finding && sites.count)
		focus.site = sites.items[0].index;
	vec_free(&sites);
	return focus;
}

bool focus_blames(struct focus focus, struct place place)
{
	return focus.is_finding && is_blamed(place, focus.kind, focus.finding_id);
}
