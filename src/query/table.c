#include <stdio.h>

#include "query/table_state.h"

static void add_group(struct table *table, const struct datum *keys)
{
	struct partial *partials =
		ARENA_NEW(&table->arena, struct partial, table->plan->aggregate_count);
	vec_push(&table->groups, (struct table_group){ .keys = keys, .partials = partials });
}

struct table *table_new(const struct plan *plan)
{
	struct table *table = NEW(struct table, 1);
	table->plan = plan;
	table->groups_max = TABLE_GROUPS_MAX;
	add_group(table, NULL);
	return table;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	vec_free(&table->groups);
	vec_free(&table->samples);
	vec_free(&table->losses);
	map_free(&table->by_keys);
	map_free(&table->by_value);
	arena_free(&table->arena);
	free(table);
}

void table_clear(struct table *table)
{
	table->groups.count = table->samples.count = table->losses.count = 0;
	table->has_rounded = false;
	table->surplus_tuples = 0;
	map_clear(&table->by_keys);
	map_clear(&table->by_value);
	arena_free(&table->arena);
	add_group(table, NULL);
}

bool table_is_empty(const struct table *table)
{
	return table->groups.count == 1 && !table->groups.items[TABLE_OVERFLOW].tuples &&
	       !table->losses.count;
}

void table_limit_groups(struct table *table, uint32_t groups_max)
{
	table->groups_max = groups_max;
}

void table_keep_quantiles_exact(struct table *table)
{
	table->has_exact_quantiles = true;
}

static void count_loss(struct table *table, const struct symbol *cause, uint64_t times)
{
	vec_for_each(loss, &table->losses) {
		if (loss->cause == cause) {
			loss->times = count_add(loss->times, times);
			return;
		}
	}
	vec_push(&table->losses, (struct table_loss){ cause, count_add(0, times) });
}

void table_add_loss(struct table *table, uint64_t times, const char *cause_format, ...)
{
	if (!times)
		return;
	char cause[256];
	va_list arguments;
	va_start(arguments, cause_format);
	vsnprintf(cause, sizeof(cause), cause_format, arguments);
	va_end(arguments);
	count_loss(table, symbol_of(cause), times);
}

static struct datum keep(struct table *table, struct datum datum)
{
	if (datum.type == DATUM_TEXT)
		datum.text =
			arena_string(&table->arena, (struct slice){ datum.text, datum.length });
	return datum;
}

static bool has_keys(const struct table *table, uint32_t group, const struct datum *keys)
{
	for (uint32_t i = 0; i < table->plan->key_count; i++) {
		if (datum_order(table->groups.items[group].keys[i], keys[i]) != 0)
			return false;
	}
	return true;
}

static uint32_t find_group(struct table *table, const struct datum *keys)
{
	uint32_t key_count = table->plan->key_count;
	uint64_t hash = 0;
	for (uint32_t i = 0; i < key_count; i++)
		hash = datum_hash(keys[i], hash);

	uint64_t collisions = 0;
	uint32_t group = 0;
	while ((group = map_get(&table->by_keys, hash, collisions)) != MAP_MISSING) {
		if (has_keys(table, group, keys))
			return group;
		collisions++;
	}
	if (table->groups.count > table->groups_max)
		return TABLE_OVERFLOW;

	struct datum *kept = ARENA_NEW(&table->arena, struct datum, key_count);
	for (uint32_t i = 0; i < key_count; i++)
		kept[i] = keep(table, keys[i]);
	map_set(&table->by_keys, hash, collisions, table->groups.count);
	add_group(table, kept);
	return table->groups.count - 1;
}

uint32_t table_add_tuples(struct table *table, const struct datum *keys, uint64_t tuples)
{
	uint32_t index = keys ? find_group(table, keys) : TABLE_OVERFLOW;
	if (keys && index == TABLE_OVERFLOW)
		table->surplus_tuples = count_add(table->surplus_tuples, tuples);
	struct table_group *group = &table->groups.items[index];
	group->tuples = count_add(group->tuples, tuples);
	return index;
}

void table_add_partial(struct table *table, uint32_t group, uint32_t aggregate,
                       const struct partial *partial)
{
	struct partial *known = &table->groups.items[group].partials[aggregate];
	if (partial_merge(known, table->plan->aggregates[aggregate].kind, partial))
		known->extreme = keep(table, known->extreme);
}

static void add_sample(struct table *table, struct table_sample sample)
{
	table->has_rounded |=
		table->has_exact_quantiles && table->samples.count >= TABLE_SAMPLES_MAX;
	if (!table->has_exact_quantiles || table->has_rounded)
		sample.value = datum_of_bucket(datum_bucket(sample.value));

	uint64_t place = (uint64_t)sample.group << 32 | sample.aggregate << 8 | sample.value.type;
	uint32_t index =
		map_get_or_add(&table->by_value, place, sample.value.integer, table->samples.count);
	if (index == table->samples.count)
		vec_push(&table->samples, sample);
	else
		table->samples.items[index].times =
			count_add(table->samples.items[index].times, sample.times);
}

void table_add_value(struct table *table, uint32_t group, uint32_t aggregate, struct datum value,
                     uint64_t times)
{
	enum aggregate_kind kind = table->plan->aggregates[aggregate].kind;
	if (!times)
		return;
	if (kind != AGGREGATE_QUANTILE) {
		struct partial partial = partial_repeat(partial_of(kind, value), times);
		table_add_partial(table, group, aggregate, &partial);
		return;
	}
	value = datum_number(value);
	if (value.type != DATUM_NULL)
		add_sample(table, (struct table_sample){ group, aggregate, value, times });
}

void table_merge(struct table *table, const struct table *other)
{
	uint32_t *targets = NEW(uint32_t, other->groups.count);
	for (size_t i = 0; i < other->groups.count; i++) {
		const struct table_group *group = &other->groups.items[i];
		targets[i] = table_add_tuples(table, group->keys, group->tuples);
		for (uint32_t j = 0; j < table->plan->aggregate_count; j++)
			table_add_partial(table, targets[i], j, &group->partials[j]);
	}
	vec_for_each(sample, &other->samples)
		table_add_value(table, targets[sample->group], sample->aggregate, sample->value,
		                sample->times);
	vec_for_each(loss, &other->losses)
		count_loss(table, loss->cause, loss->times);
	table->surplus_tuples = count_add(table->surplus_tuples, other->surplus_tuples);
	table->has_rounded |= other->has_rounded;
	free(targets);
}
