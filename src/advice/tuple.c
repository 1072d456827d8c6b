#include "advice/tuple.h"

static bool fold_subtotals(struct source *tail, struct source *other, struct room *room)
{
	enum subtotal_kind kind = *tail->at;
	struct subtotal total = { 0 }, more = { 0 };
	if (!decode_subtotal(tail, kind, &total) || !decode_subtotal(other, kind, &more))
		return false;

	if (!subtotal_is_extreme(kind)) {
		total.count += more.count;
		subtotal_sum_add(&total.sum, &more.sum);
	} else if (subtotal_is_beaten(kind, total.extreme, more.extreme)) {
		total.extreme = more.extreme;
	}
	return encode_subtotal(room, kind, &total);
}

bool tuple_fold_tails(struct source tail, struct source other, struct room *room)
{
	uint64_t weight, more;
	if (!decode_weight(&tail, &weight) || !decode_weight(&other, &more))
		return false;
	if (weight + more > RUN_WEIGHT_MAX || !encode_int(room, weight + more))
		return false;
	while (tail.at < tail.end) {
		if (!fold_subtotals(&tail, &other, room))
			return false;
	}
	return other.at == other.end;
}

bool tuple_is_well_formed(struct tuple tuple)
{
	struct datum key;
	for (struct source keys = tuple_keys(tuple); keys.at < keys.end;) {
		if (!decode_datum(&keys, &key))
			return false;
	}

	struct source tail = tuple_tail(tuple);
	uint64_t weight;
	if (!decode_weight(&tail, &weight))
		return false;
	struct subtotal subtotal;
	while (tail.at < tail.end) {
		if (!decode_subtotal(&tail, *tail.at, &subtotal))
			return false;
	}
	return true;
}
