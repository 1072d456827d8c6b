#include "server/analyst/reporter/choice.h"

#include "base/clock.h"
#include "server/analyst/bounds.h"
#include "server/analyst/window.h"

#define REQUESTS_PER_TYPE 4096 /* above the highest min_requests */
#define SPANS_IN_ALL 200000
/* Each of a request's services sends on a schedule of its own, by default every five seconds. A
 * younger request may still lack a part, and its time would be blamed on the caller. */
#define RIPE_NS (6 * NS_PER_S)

bool group_is_overflow(const struct symbol *name)
{
	return slice_ends_with(symbol_slice(name), OVERFLOW_TYPE_SUFFIX);
}

static double spans_per_request(const struct group_summary *summary)
{
	return MAX((double)summary->span_count / (double)summary->count, 1);
}

static double spans_wanted(const struct group_summary *summary)
{
	return spans_per_request(summary) * (double)MIN(summary->count, REQUESTS_PER_TYPE);
}

typedef VEC(const struct group_summary *) summary_list;

static int compare_wants(const void *left, const void *right)
{
	return COMPARE(spans_wanted(*(const struct group_summary *const *)left),
	               spans_wanted(*(const struct group_summary *const *)right));
}

/* Types share the spans equally, and what a small one leaves goes to the others. */
static double fair_share(const summary_list *types)
{
	const struct group_summary **by_want =
		memory_duplicate(types->items, types->count, sizeof(*types->items));
	array_sort(by_want, types->count, sizeof(*by_want), compare_wants);
	double left = SPANS_IN_ALL;
	size_t served = 0;
	while (served + 1 < types->count &&
	       spans_wanted(by_want[served]) <= left / (double)(types->count - served))
		left -= spans_wanted(by_want[served++]);
	free(by_want);
	return left / (double)MAX(types->count - served, 1);
}

static uint64_t version_of(const struct group_summary *summary)
{
	uint64_t counts = hash_pair(summary->count, summary->span_count);
	uint64_t starts = hash_pair(summary->first_start_ns, summary->last_start_ns);
	return hash_pair(hash_pair(summary->group->hash, (uint64_t)summary->mean_ns),
	                 counts ^ starts);
}

/* Ripe requests, unless there are too few of those. */
static int find_latest(struct store *store, const struct group_summary *summary, size_t quota,
                       int64_t ripe_ns, struct request_rows *out, struct error *err)
{
	struct request_search search = {
		.filter = { .group = summary->group->text,
		            .range = { summary->first_start_ns, ripe_ns } },
		.limit = quota,
	};
	bool may_have_enough = summary->count > quota && summary->first_start_ns < ripe_ns &&
	                       summary->last_start_ns >= ripe_ns;
	int rc = may_have_enough ? store_find_requests(store, &search, out, err) : 0;
	if (rc || out->rows.count == quota)
		return rc;
	out->rows.count = 0;
	search.filter.range.until_ns = summary->last_start_ns + 1;
	return store_find_requests(store, &search, out, err);
}

static int choose_rows(struct chosen_group *group, struct store *store,
                       const struct group_summary *summary, double span_share, struct error *err)
{
	size_t quota = (size_t)MIN(span_share / spans_per_request(summary) + 1, REQUESTS_PER_TYPE);
	int64_t ripe_ns = unix_ns() - RIPE_NS;
	uint64_t version = hash_pair(version_of(summary), MIN(quota, summary->count));
	if (group->version == version)
		return 0;

	struct request_rows found = { 0 };
	int rc = find_latest(store, summary, quota, ripe_ns, &found, err);
	group->rows.count = group->cut_count = 0;
	double weight = 0;
	vec_for_each(row, &found.rows) {
		group->cut_count += request_row_is_cut(row);
		weight += row->weight;
		if (!request_row_is_cut(row))
			vec_push(&group->rows, *row);
	}
	bool is_all = found.rows.count >= summary->count;
	group->scale = is_all || weight <= 0 ? 1 : summary->weight / weight;
	group->version = !rc && (is_all || summary->last_start_ns < ripe_ns) ? version : 0;
	vec_free(&found.rows);
	return rc;
}

static struct chosen_group take_group(struct choice *earlier, const struct symbol *name)
{
	struct chosen_group taken = { .name = name };
	vec_for_each(group, &earlier->groups) {
		if (group->name == name) {
			taken = *group;
			*group = (struct chosen_group){ 0 };
		}
	}
	return taken;
}

static uint64_t choice_version(const struct choice *choice)
{
	uint64_t version = 0;
	vec_for_each(summary, &choice->summaries.groups)
		version = hash_pair(version, version_of(summary));
	vec_for_each(group, &choice->groups) {
		vec_for_each(row, &group->rows)
			version = hash_pair(version, row->trace.low + row->duration_ns);
	}
	return version;
}

int choice_renew(struct choice *choice, struct store *store, struct time_range window,
                 struct error *err)
{
	struct choice earlier = *choice;
	*choice = (struct choice){ 0 };
	struct summary_request request = { .filter.range = window };
	int rc = store_summarize(store, &request, &choice->summaries, err);
	summaries_sort_by_count(&choice->summaries);

	summary_list types = { 0 };
	vec_for_each(summary, &choice->summaries.groups) {
		if (!group_is_overflow(summary->group) && types.count < GROUPS_MAX - 1)
			vec_push(&types, summary);
	}
	double span_share = fair_share(&types);
	for (size_t i = 0; !rc && i < types.count; i++) {
		vec_push(&choice->groups, take_group(&earlier, types.items[i]->group));
		rc = choose_rows(vec_last(&choice->groups), store, types.items[i], span_share, err);
	}
	choice->version = choice_version(choice);
	vec_free(&types);
	choice_free(&earlier);
	return rc;
}

void choice_free(struct choice *choice)
{
	vec_for_each(group, &choice->groups)
		vec_free(&group->rows);
	vec_free(&choice->groups);
	group_summaries_free(&choice->summaries);
}
