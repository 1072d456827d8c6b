/* Reads a tally into a table. A traced process wrote it, so every number is copied before it is
 * checked, and what makes no sense is counted as a loss. */
#include "advice/tally_layout.h"
#include "query/compile/cells.h"
#include "query/compile/compile.h"

struct merger {
	const struct plan *plan;
	struct cells cells;
	const struct tally *tally;
	struct table *table;
	uint64_t damage;
};

static bool read_record(const struct merger *merger, uint64_t place, void *out, size_t size)
{
	if (!tally_has_words(place, words_for_bytes(size)))
		return false;
	memcpy(out, &merger->tally->words[place], size);
	return true;
}

/* Of any type but text. */
static bool make_scalar(uint64_t type, uint64_t bits, struct datum *out)
{
	if (type == DATUM_INT)
		*out = datum_int((int64_t)bits);
	else if (type == DATUM_REAL)
		*out = datum_real(real_of_bits(bits));
	else
		*out = type == DATUM_BOOL ? datum_bool(bits) : datum_null();
	return type < DATUM_TEXT;
}

static bool read_text(const struct merger *merger, uint64_t place, uint32_t length,
                      struct datum *out)
{
	bool is_inside = !length || tally_has_words(place, words_for_bytes(length));
	*out = datum_text(is_inside && length ? (const char *)&merger->tally->words[place] : "",
	                  is_inside ? length : 0);
	return is_inside;
}

static bool read_key(const struct merger *merger, uint64_t *place, struct datum *out)
{
	uint64_t label = 0, bits = 0;
	if (!read_record(merger, (*place)++, &label, sizeof(label)))
		return false;
	if ((uint32_t)label != DATUM_TEXT)
		return read_record(merger, (*place)++, &bits, sizeof(bits)) &&
		       make_scalar(label, bits, out);

	bool is_inside = read_text(merger, *place, label >> 32, out);
	*place += words_for_bytes(out->length);
	return is_inside;
}

static bool read_extreme(const struct merger *merger, const struct tally_cell *cell,
                         struct datum *out)
{
	if (cell->extreme.type == DATUM_TEXT)
		return read_text(merger, cell->extreme.text + 1, cell->extreme.length, out);
	return make_scalar(cell->extreme.type, cell->extreme.bits, out);
}

static bool merge_buckets(struct merger *merger, uint32_t group, uint32_t aggregate,
                          uint32_t cell_place, uint64_t place)
{
	while (place) {
		struct tally_bucket bucket;
		if (!read_record(merger, place, &bucket, sizeof(bucket)) ||
		    bucket.cell != cell_place || bucket.previous >= place)
			return false;
		table_add_value(merger->table, group, aggregate, datum_of_bucket(bucket.bucket),
		                bucket.count);
		place = bucket.previous;
	}
	return true;
}

static bool merge_cell(struct merger *merger, uint32_t group, uint32_t aggregate,
                       uint32_t group_place)
{
	uint32_t index = merger->cells.of_aggregate[aggregate];
	if (index == CELL_NONE)
		return true;
	enum subtotal_kind kind = merger->cells.items[index].kind;
	uint32_t place = group_place + group_words_before_keys(index);
	struct tally_cell cell;
	if (!read_record(merger, place, &cell, sizeof(cell)))
		return false;
	if (kind == SUBTOTAL_QUANTILES)
		return merge_buckets(merger, group, aggregate, place, cell.last_bucket);

	struct partial partial = { .count = cell.count };
	if (kind == SUBTOTAL_SUM) {
		partial.integer_sum = (__int128)subtotal_sum_integer(&cell.sum);
		partial.real_sum = cell.sum.real;
	} else if (subtotal_is_extreme(kind) && !read_extreme(merger, &cell, &partial.extreme)) {
		return false;
	}
	table_add_partial(merger->table, group, aggregate, &partial);
	return true;
}

static bool merge_group(struct merger *merger, uint32_t place, const struct tally_group *record)
{
	bool has_keys = record->head.type == RECORD_GROUP;
	struct datum keys[PLAN_COLUMNS_MAX];
	uint64_t end = place + group_words_before_keys(merger->cells.count);
	for (uint32_t i = 0; has_keys && i < merger->plan->key_count; i++) {
		if (!read_key(merger, &end, &keys[i]))
			return false;
	}
	if (end != (uint64_t)place + record->head.words)
		return false;

	uint32_t group = table_add_tuples(merger->table, has_keys ? keys : NULL, record->tuples);
	if (!has_keys)
		table_add_loss(merger->table, record->tuples,
		               "a thread had too many groups at once, for its %zu KB",
		               sizeof(merger->tally->words) / 1024);
	for (uint32_t i = 0; i < merger->plan->aggregate_count; i++) {
		if (!merge_cell(merger, group, i, place))
			return false;
	}
	return true;
}

static void merge_groups(struct merger *merger, uint32_t query)
{
	uint32_t used = __atomic_load_n(&merger->tally->used, __ATOMIC_RELAXED);
	struct record_head head;
	for (uint32_t place = 1; place < used; place += head.words) {
		if (!read_record(merger, place, &head, sizeof(head)) || !head.words ||
		    head.words > used - place) {
			merger->damage++;
			return;
		}
		struct tally_group group;
		if ((head.type == RECORD_GROUP || head.type == RECORD_OVERFLOW) &&
		    read_record(merger, place, &group, sizeof(group)) && group.query == query &&
		    group.tuples)
			merger->damage += !merge_group(merger, place, &group);
	}
}

static void merge_losses(const uint64_t *losses, struct table *table)
{
	table_add_loss(table, losses[LOSS_BAGGAGE_FULL],
	               "a request's baggage was full, at %d bytes", BAGGAGE_BYTES_MAX);
	table_add_loss(
		table, losses[LOSS_TOO_MUCH_WORK],
		"one pass of a trace point stopped at its limit of %d joined tuples, or of %u "
		"steps through text",
		RUN_TUPLES_MAX, RUN_TEXT_STEPS_MAX);
	table_add_loss(table, losses[LOSS_MISSED],
	               "a pass of a trace point was missed, or its baggage did not arrive whole");
	table_add_loss(table, losses[LOSS_TALLY_FULL],
	               "a thread's %zu KB had no room left even for the overflow row",
	               TALLY_WORDS * sizeof(uint64_t) / 1024);
}

void query_merge_tally(const struct plan *plan, struct query_label label, const struct tally *tally,
                       struct table *table)
{
	if (!tally->used)
		return;
	struct merger merger = { plan, cells_of_plan(plan), tally, table, .damage = 0 };
	merge_groups(&merger, label.query);
	merge_losses(tally->losses[label.slot], table);
	table_add_loss(table, merger.damage, "a traced process has overwritten its groups");
}
