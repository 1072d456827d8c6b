#include "analysis/patterns/describe.h"

static struct pattern_item describe_item(const struct item *item, const struct items *items,
                                         struct arena *arena)
{
	struct pattern_item fact = item->fact;
	if (fact.value)
		fact.value = arena_string(arena, slice_of(fact.value));
	if (fact.kind != ITEM_CALL)
		return fact;

	const struct item *all = items->all.items;
	for (uint32_t caller = item->caller; caller != INDEX_NONE; caller = all[caller].caller)
		fact.caller_count++;
	struct frame *callers = ARENA_NEW(arena, struct frame, fact.caller_count);
	size_t level = fact.caller_count;
	for (uint32_t caller = item->caller; caller != INDEX_NONE; caller = all[caller].caller)
		callers[--level] = all[caller].fact.operation;
	fact.callers = callers;
	return fact;
}

/* The same call from elsewhere, or an attribute that was handed down, is no news. */
static bool repeats_any(const struct pattern_item *fact, const struct pattern_item *said,
                        size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fact->kind != said[i].kind)
			continue;
		if (fact->key ? fact->key == said[i].key
		              : frame_equals(fact->operation, said[i].operation) &&
		                        fact->wait == said[i].wait)
			return true;
	}
	return false;
}

static void add_companions(struct frequent_pattern *pattern, const struct survivor *survivor,
                           const struct items *items, struct arena *arena)
{
	vec_for_each(twin, &survivor->twins) {
		const struct pattern_item *fact = &(*twin)->fact;
		if (pattern->companion_count < PATTERN_COMPANIONS_MAX &&
		    !repeats_any(fact, pattern->items, pattern->item_count) &&
		    !repeats_any(fact, pattern->companions, pattern->companion_count))
			pattern->companions[pattern->companion_count++] =
				describe_item(*twin, items, arena);
	}
}

static double rate_of(struct support support)
{
	return (double)support.count / (double)support.total;
}

/* The example is the first request with the pattern, on the side that has more of it. */
static void add_time_and_example(struct frequent_pattern *pattern, const struct itemset *itemset,
                                 const struct rows *rows)
{
	double change = rate_of(pattern->after) - rate_of(pattern->before);
	const uint64_t *own_side = rows->sides[change > 0 ? SIDE_AFTER : SIDE_BEFORE];
	double sums_ns[2] = { 0 };
	double weights[2] = { 0 };
	for (size_t row = 0; row < rows->count; row++) {
		if (!set_has(itemset->scope, row))
			continue;
		const struct trace *trace = rows->requests[row]->trace;
		bool holds = set_has(itemset->holds, row);
		sums_ns[holds] += trace->weight * rows->latencies_ns[row];
		weights[holds] += trace->weight;
		if (holds && !pattern->example.text[0] && set_has(own_side, row))
			pattern->example = trace_text(trace);
	}
	pattern->extra_ns = sums_ns[true] / weights[true] - sums_ns[false] / weights[false];
	pattern->explained_ns = pattern->extra_ns * change;
}

struct frequent_pattern survivor_describe(const struct survivor *survivor, const struct rows *rows,
                                          const struct items *items, struct arena *arena)
{
	const struct itemset *itemset = &survivor->itemset;
	struct frequent_pattern pattern = {
		.category = itemset_class(itemset),
		.item_count = itemset->count,
		.before = { itemset->sides.outside.hits, itemset->sides.outside.total },
		.after = { itemset->sides.inside.hits, itemset->sides.inside.total },
		.p_value = itemset->p_value,
		.folded = survivor->folded,
	};
	for (size_t i = 0; i < itemset->count; i++)
		pattern.items[i] = describe_item(itemset->items[i], items, arena);
	add_companions(&pattern, survivor, items, arena);
	add_time_and_example(&pattern, itemset, rows);
	return pattern;
}
