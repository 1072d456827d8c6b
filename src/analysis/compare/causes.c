#include "analysis/compare/causes.h"

#include <math.h>

#include "analysis/edges/blame.h"

/* Where the sides differ by construction, a cause must hold this part of the gap. */
#define CIRCULAR_SHARE_MIN 0.1
/* Growth is measured from no less than this part of the latency. */
#define USUAL_PART_MIN 0.01

typedef VEC(struct symptom) symptom_list;

static double stake_of(const struct symptom *symptom)
{
	return symptom->slowdown.size.stake_ns;
}

/* Between two runs much drifts by a fraction, while what is at fault grows many times over. So time
 * counts for more the further it has grown. */
static double score_of(const struct symptom *symptom)
{
	const struct size *size = &symptom->slowdown.size;
	double usual_ns = fmax(size->usual_ns, fmax(USUAL_PART_MIN * size->latency_ns, 1));
	return size->stake_ns * log(2 + size->hit_ns / usual_ns);
}

static bool is_link(const struct symptom *symptom)
{
	return symptom->place.callee.name != NULL;
}

static void add_sites(symptom_list *symptoms, const struct study *study,
                      const struct site_change *sites, const struct structure *structure,
                      enum side slower)
{
	for (uint32_t i = 0; i < study->table->sites.count; i++) {
		struct symptom symptom = {
			.place = edge_table_place(study->table, i),
			.site = i,
			.context = INDEX_NONE,
			.visits = &sites[i].visits,
			.slowdown = sites[i].slowdowns[slower],
		};
		if (!symptom.slowdown.is_real)
			continue;
		/* The time of a call that is no longer recorded shows as its caller's own. */
		const struct changed_caller *caller =
			structure_caller(structure, study->table->sites.items[i].operation);
		if (caller && caller->lacks_calls[slower])
			size_limit(&symptom.slowdown.size,
			           caller->slowdowns[slower].size.impact_ns);
		if (symptom.slowdown.size.impact_ns > 0)
			vec_push(symptoms, symptom);
	}
}

static void add_calls(symptom_list *symptoms, const struct study *study,
                      const struct structure *structure)
{
	vec_for_each(call, &structure->calls) {
		const struct changed_caller *caller = &structure->callers.items[call->caller];
		bool is_of_caller = call->change.kind == STRUCTURE_SERIALISED;
		struct symptom symptom = {
			.place.operation =
				is_of_caller ? call->change.caller : call->change.call.operation,
			.site = INDEX_NONE,
			.context = is_of_caller ? study->table->contexts.items[call->context].parent
			                        : call->context,
			.visits = &caller->visits,
			.slowdown = caller->slowdowns[SIDE_AFTER],
			.structure = call->change,
		};
		if (!symptom.slowdown.is_real)
			continue;
		/* The cost is a mean over all strata, and the size may be of one. */
		struct size *size = &symptom.slowdown.size;
		double stake_ns = fmin(call->change.time_ns, caller->net_ns) * caller->share;
		size_limit(size, size->impact_ns * stake_ns / fmax(size->stake_ns, 1));
		size->usual_ns = call->usual_ns;
		size->slow_ns = call->usual_ns + size->impact_ns;
		if (size->impact_ns > 0)
			vec_push(symptoms, symptom);
	}
}

static int compare_symptoms(const void *left, const void *right)
{
	const struct symptom *a = left;
	const struct symptom *b = right;
	int order = COMPARE(stake_of(b), stake_of(a));
	order = order ? order : COMPARE(a->site, b->site);
	return order ? order : COMPARE(a->context, b->context);
}

/* The largest link that is left names a service, which then answers for all its links. */
static void blame_links(symptom_list *symptoms, const struct symptom *largest)
{
	VEC(struct slow_link) links = { 0 };
	vec_for_each(symptom, symptoms) {
		if (is_link(symptom) && !symptom->blamed.name)
			vec_push(&links, (struct slow_link){ symptom->place, stake_of(symptom) });
	}
	const struct symbol *service = link_blame(largest->place, links.items, links.count).service;
	vec_free(&links);
	vec_for_each(symptom, symptoms) {
		struct place place = symptom->place;
		if (!symptom->blamed.name && link_peer(place, service))
			symptom->blamed =
				place.callee.service == service ? place.callee : place.operation;
	}
}

static void blame(symptom_list *symptoms)
{
	vec_for_each(symptom, symptoms) {
		if (!is_link(symptom))
			symptom->blamed = symptom->place.operation;
		else if (!symptom->blamed.name)
			blame_links(symptoms, symptom);
	}
	vec_for_each(symptom, symptoms) {
		vec_for_each(other, symptoms) {
			if (other->blamed.service == symptom->blamed.service)
				symptom->service_score += score_of(other);
		}
	}
}

static enum regression_extent extent_of(const struct study *study, const struct symptom *symptom)
{
	return is_link(symptom) || slowdown_matters(study, &symptom->slowdown) ? EXTENT_PLACE
	                                                                       : EXTENT_SERVICE;
}

/* A service's links go together, and so do those of its operations that are too small alone. */
static bool joins(const struct slow_cause *cause, const struct symptom *symptom,
                  enum regression_extent extent)
{
	const struct symptom *leader = cause->symptoms.items;
	if (leader->blamed.service != symptom->blamed.service || cause->extent != extent ||
	    is_link(leader) != is_link(symptom))
		return false;
	return is_link(symptom) || extent == EXTENT_SERVICE ||
	       (frame_equals(leader->blamed, symptom->blamed) &&
	        leader->structure.kind == symptom->structure.kind);
}

static void gather(cause_list *causes, const struct study *study, const struct symptom *symptom)
{
	enum regression_extent extent = extent_of(study, symptom);
	size_t i = 0;
	while (i < causes->count && !joins(&causes->items[i], symptom, extent))
		i++;
	if (i == causes->count)
		vec_push(causes, (struct slow_cause){ .extent = extent });
	vec_push(&causes->items[i].symptoms, *symptom);
	causes->items[i].stake_ns += stake_of(symptom);
}

bool symptom_covers(const struct study *study, const struct symptom *symptom,
                    const struct visit *visit, enum side slower)
{
	struct label label = study->labels[visit->request];
	return label.side == slower &&
	       (symptom->slowdown.is_pooled || label.stratum == symptom->slowdown.size.stratum);
}

/* The part of the leader's requests that have the other symptom too. */
static double share_in_common(const struct study *study, const struct symptom *leader,
                              const struct symptom *other, enum side slower)
{
	double all = 0;
	double common = 0;
	size_t next = 0;
	vec_for_each(visit, leader->visits) {
		if (!symptom_covers(study, leader, visit, slower))
			continue;
		while (next + 1 < other->visits->count &&
		       other->visits->items[next].request < visit->request)
			next++;
		const struct visit *same = &other->visits->items[next];
		all++;
		common += same->request == visit->request &&
		          symptom_covers(study, other, same, slower);
	}
	return common / all;
}

static bool weigh(struct slow_cause *cause, const struct study *study, enum side slower)
{
	const struct symptom *leader = cause->symptoms.items;
	const struct size *size = &leader->slowdown.size;
	vec_for_each(symptom, &cause->symptoms)
		cause->impact_ns += symptom->slowdown.size.impact_ns *
		                    share_in_common(study, leader, symptom, slower);
	if (study->is_circular && cause->impact_ns < CIRCULAR_SHARE_MIN * size->gap_ns)
		return false;
	bool matters = cause->impact_ns >= study_min_change_ns(study, size->latency_ns);
	vec_for_each(symptom, &cause->symptoms)
		matters |= slowdown_matters(study, &symptom->slowdown);
	return matters;
}

static int compare_causes(const void *left, const void *right)
{
	const struct slow_cause *a = left;
	const struct slow_cause *b = right;
	int order = COMPARE(b->symptoms.items->service_score, a->symptoms.items->service_score);
	order = order ? order : COMPARE(b->stake_ns, a->stake_ns);
	return order ? order : compare_symptoms(a->symptoms.items, b->symptoms.items);
}

cause_list causes_find(const struct study *study, const struct site_change *sites,
                       const struct structure *structure, enum side slower)
{
	symptom_list symptoms = { 0 };
	add_sites(&symptoms, study, sites, structure, slower);
	if (slower == SIDE_AFTER)
		add_calls(&symptoms, study, structure);
	vec_sort(&symptoms, compare_symptoms);
	blame(&symptoms);

	cause_list causes = { 0 };
	vec_for_each(symptom, &symptoms)
		gather(&causes, study, symptom);
	vec_free(&symptoms);

	size_t kept = 0;
	vec_for_each(cause, &causes) {
		if (weigh(cause, study, slower))
			causes.items[kept++] = *cause;
		else
			vec_free(&cause->symptoms);
	}
	causes.count = kept;
	vec_sort(&causes, compare_causes);
	return causes;
}

void causes_free(cause_list *causes)
{
	vec_for_each(cause, causes)
		vec_free(&cause->symptoms);
	vec_free(causes);
}
