/* How long a scope's groups take, and how finely that is measured. */
#include "analysis/model/gaps.h"
#include "base/units.h"

#define TICK_MAX_NS NS_PER_S
#define TICK_SAMPLE_MAX 10000

/* The greatest power of ten that divides nine durations in ten. The rest may have been mended. */
static int64_t find_tick_ns(const struct scope *scope)
{
	size_t sampled = MIN(scope->members.count, TICK_SAMPLE_MAX);
	int64_t tick_ns = 1;
	for (; tick_ns < TICK_MAX_NS; tick_ns *= 10) {
		size_t count = 0;
		size_t multiples = 0;
		for (size_t i = 0; i < sampled; i++) {
			int64_t duration_ns =
				scope->members.items[i].end_ns - scope->members.items[i].start_ns;
			count += duration_ns != 0;
			multiples += duration_ns && duration_ns % (10 * tick_ns) == 0;
		}
		if (10 * multiples <= 9 * count)
			break;
	}
	return tick_ns;
}

void scope_measure_durations(struct scope *scope)
{
	scope->tick_ns = find_tick_ns(scope);
	gap_list *lists = NEW(gap_list, scope->groups.count);
	vec_for_each(member, &scope->members) {
		if (member->group != MODEL_NONE && !member->is_finish)
			vec_push(&lists[member->group],
			         (struct gap){ .ns = member->end_ns - member->start_ns });
	}
	for (size_t i = 0; i < scope->groups.count; i++) {
		gap_list *durations = &lists[i];
		if (!durations->count)
			continue;
		gaps_sort(durations);
		scope->groups.items[i].median_ns = durations->items[durations->count / 2].ns;
		scope->groups.items[i].entropy = gaps_entropy(durations, scope->tick_ns);
		vec_free(durations);
	}
	free(lists);
}
