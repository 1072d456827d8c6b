#include "analysis/anomalies/peers.h"

#include <math.h>

#include "stats/sample.h"

static void count_visits(struct peers *peers, const struct flow *flow)
{
	bool has_ended = !(flow->trace->spans[0].flags & SPAN_UNFINISHED);
	for (uint32_t i = 0; i < flow->visit_count; i++) {
		const struct visit *visit = &flow->visits[i];
		uint32_t index =
			map_get_or_add(&peers->tally_index, visit->path, 0, peers->tallies.count);
		if (index >= peers->tallies.count)
			vec_push(&peers->tallies, (struct tally){ 0 });
		struct tally *tally = &peers->tallies.items[index];
		if (flow->is_good) {
			tally->good++;
			tally->good_unfinished += visit->is_unfinished;
		} else {
			tally->flows++;
			tally->unfinished += visit->is_unfinished;
			tally->left_running += visit->is_unfinished && has_ended;
		}
	}
}

static int compare_sizes(const void *left, const void *right)
{
	const struct peers *a = left;
	const struct peers *b = right;
	int order = COMPARE(b->flows.count, a->flows.count);
	return order ? order : strcmp(a->type->text, b->type->text);
}

peers_list peers_by_type(const struct flow_table *table)
{
	peers_list list = { 0 };
	struct map positions = { 0 };
	vec_for_each(flow, &table->flows) {
		uint32_t position = map_get_or_add(&positions, flow->type->hash, 0, list.count);
		if (position >= list.count)
			vec_push(&list, (struct peers){ .table = table, .type = flow->type });
		struct peers *peers = &list.items[position];
		flow_list *side = flow->is_good ? &peers->good : &peers->flows;
		vec_push(side, flow);
		count_visits(peers, flow);
	}
	map_free(&positions);

	/* One bug strikes more often in more flows, and its victims must not pass as usual. */
	vec_for_each(peers, &list)
		peers->k = MAX(NEIGHBOURS_MIN, (size_t)(sqrt((double)peers->flows.count) / 3));
	vec_sort(&list, compare_sizes);
	return list;
}

void peers_list_free(peers_list *list)
{
	vec_for_each(peers, list) {
		vec_free(&peers->flows);
		vec_free(&peers->good);
		vec_free(&peers->tallies);
		map_free(&peers->tally_index);
	}
	vec_free(list);
}

struct tally peers_tally(const struct peers *peers, uint32_t path)
{
	if (path == PATH_NONE)
		return (struct tally){ .flows = peers->flows.count, .good = peers->good.count };
	return peers->tallies.items[map_get(&peers->tally_index, path, 0)];
}

bool peers_are_comparable(const struct peers *peers)
{
	return peers->flows.count > peers->k || peers->good.count;
}

double peers_ordinary(const struct peers *peers, const double *values, double part)
{
	size_t count = peers->flows.count;
	size_t set_aside = MAX(peers->k, (size_t)(part * (double)count));
	return set_aside < count ? value_at_rank(values, count, count - 1 - set_aside) : 0;
}
