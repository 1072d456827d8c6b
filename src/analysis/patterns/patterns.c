#include "analysis/patterns/patterns.h"

#include <math.h>

#include "analysis/patterns/describe.h"

static void mine_stratum(struct mined_patterns *out, size_t *tried, const struct sides *sides,
                         const struct stratum *stratum)
{
	struct rows rows = rows_of_stratum(sides->table, stratum);
	struct items items = items_collect(&rows, sides->key);
	struct itemsets itemsets = itemsets_search(&rows, &items, sides->strata.count);
	struct survivors survivors = itemsets_fold(&rows, &itemsets.promising);
	vec_for_each(survivor, &survivors.all) {
		vec_push(&out->found, survivor_describe(survivor, &rows, &items, &out->arena));
		vec_last(&out->found)->group = stratum->name;
	}

	for (size_t i = 0; i < PATTERN_ITEMS_MAX; i++) {
		tried[i] += itemsets.tried[i];
		out->tried += itemsets.tried[i];
	}
	out->group_count++;
	out->request_count += rows.count;
	out->item_count += itemsets.tried[0];
	out->cuts |= (rows.is_sampled ? CUT_REQUESTS : 0) | (items.is_cut ? CUT_ITEMS : 0) |
	             (itemsets.is_cut ? CUT_CONJUNCTIONS : 0) | (survivors.is_cut ? CUT_LIST : 0);

	survivors_free(&survivors);
	vec_free(&itemsets.promising);
	items_free(&items);
	rows_free(&rows);
}

/* Each size has an equal part of the error, or the many conjunctions would drown the single items.
 * What was folded counts as tried but not as found, so that variants cannot lower the bar. */
static void set_q_values(struct mined_patterns *patterns, size_t size, size_t tried)
{
	double *values = NEW(double, patterns->found.count);
	size_t count = 0;
	vec_for_each(pattern, &patterns->found) {
		if (pattern->item_count == size)
			values[count++] = pattern->p_value;
	}
	false_discovery_adjust(values, count, PATTERN_ITEMS_MAX * tried);
	count = 0;
	vec_for_each(pattern, &patterns->found) {
		if (pattern->item_count == size)
			pattern->q_value = values[count++];
	}
	free(values);
}

static double time_at_stake_ns(const struct frequent_pattern *pattern)
{
	return fabs(pattern->explained_ns) * (double)pattern->after.total;
}

static int compare_stakes(const void *left, const void *right)
{
	const struct frequent_pattern *a = left;
	const struct frequent_pattern *b = right;
	int order = COMPARE((float)time_at_stake_ns(b), (float)time_at_stake_ns(a));
	if (!order)
		order = COMPARE(a->category, b->category);
	return order ? order : COMPARE(a->p_value, b->p_value);
}

/* Callers aside, since each group has its own. */
static bool is_same_item(const struct pattern_item *a, const struct pattern_item *b)
{
	for (size_t i = 0; i < SEQUENCE_LENGTH_MAX; i++) {
		if (!frame_equals(a->calls[i], b->calls[i]))
			return false;
	}
	return a->kind == b->kind && frame_equals(a->operation, b->operation) &&
	       a->wait == b->wait && a->key == b->key && a->relation == b->relation &&
	       (!a->key || a->relation != RELATION_EQUAL || strcmp(a->value, b->value) == 0);
}

static bool is_same_elsewhere(const struct frequent_pattern *a, const struct frequent_pattern *b)
{
	if (a->group == b->group || a->category != b->category || a->item_count != b->item_count)
		return false;
	for (size_t i = 0; i < a->item_count; i++) {
		if (!is_same_item(&a->items[i], &b->items[i]))
			return false;
	}
	return true;
}

static void keep_discoveries(struct mined_patterns *patterns)
{
	struct frequent_pattern *kept = patterns->found.items;
	size_t count = 0;
	vec_sort(&patterns->found, compare_stakes);
	vec_for_each(pattern, &patterns->found) {
		if (pattern->q_value > FALSE_DISCOVERY_RATE)
			continue;
		size_t same = 0;
		while (same < count && !is_same_elsewhere(&kept[same], pattern))
			same++;
		if (same < count)
			kept[same].other_groups++;
		else if (count < PATTERNS_MAX)
			kept[count++] = *pattern;
		else
			patterns->cuts |= CUT_LIST;
	}
	patterns->found.count = count;
}

struct mined_patterns patterns_find(const struct sides *sides)
{
	struct mined_patterns patterns = { 0 };
	size_t tried[PATTERN_ITEMS_MAX] = { 0 };
	vec_for_each(stratum, &sides->strata) {
		if (stratum_is_comparable(stratum))
			mine_stratum(&patterns, tried, sides, stratum);
	}
	for (size_t size = 1; size <= PATTERN_ITEMS_MAX; size++)
		set_q_values(&patterns, size, tried[size - 1]);
	keep_discoveries(&patterns);
	return patterns;
}
