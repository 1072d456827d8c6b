/* How long a scope's groups take, and how finely that is measured. */
#include "analysis/model/gaps.h"

/* The greatest step that all durations are multiples of. */
static int64_t find_tick_ns(const struct scope *scope)
{
	int64_t tick_ns = 0;
	vec_for_each(member, &scope->members) {
		for (int64_t rest_ns = member->end_ns - member->start_ns;
		     rest_ns && tick_ns != 1;) {
			int64_t next_ns = tick_ns % rest_ns;
			tick_ns = rest_ns;
			rest_ns = next_ns;
		}
	}
	return MAX(tick_ns, 1);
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
