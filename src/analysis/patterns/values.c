#include "analysis/patterns/values.h"

#include <math.h>

#include "analysis/patterns/threshold.h"
#include "analysis/variables/screen.h"

#define COLUMNS_MAX 4096
#define READINGS_SCREENED 32
#define LABELS_MAX 4 /* a number with no more values than this is a label */

/* One attribute of one operation, or of one service's processes. */
struct attribute_column {
	struct candidate candidate; /* its members are rows */
	const uint64_t *ran;
	bool varies;
};

static bool is_same_value(const struct attribute *a, const struct attribute *b)
{
	if (a == b)
		return true;
	if (a->type == VALUE_STRING && b->type == VALUE_STRING)
		return slice_equals(attribute_slice(a), attribute_slice(b));
	if (a->type == VALUE_INT && b->type == VALUE_INT)
		return a->integer == b->integer;
	return attribute_hash(a) == attribute_hash(b);
}

/* NULL when there are too many. */
static struct attribute_column *find_column(struct values *values, struct frame owner,
                                            const uint64_t *ran, const struct symbol *key)
{
	uint32_t index = map_get(&values->index, (uintptr_t)ran, key->hash);
	if (index != MAP_MISSING)
		return &values->columns.items[index];
	if (values->columns.count >= COLUMNS_MAX) {
		values->is_cut = true;
		return NULL;
	}
	map_set(&values->index, (uintptr_t)ran, key->hash, values->columns.count);
	struct candidate candidate = {
		.name = key,
		.source = owner.name ? VARIABLE_ATTRIBUTE : VARIABLE_PROCESS,
		.owner = owner,
	};
	vec_push(&values->columns, (struct attribute_column){ .candidate = candidate, .ran = ran });
	return vec_last(&values->columns);
}

static void add_reading(struct attribute_column *column, struct reading reading)
{
	if (column->candidate.readings.count) {
		const struct reading *last = vec_last(&column->candidate.readings);
		bool is_repeat = last->member == reading.member;
		bool is_same =
			(is_repeat || !column->varies) && is_same_value(last->value, reading.value);
		if (is_repeat && is_same)
			return;
		column->varies |= !is_same;
	}
	vec_push(&column->candidate.readings, reading);
}

void values_read(struct values *values, struct frame owner, const uint64_t *ran,
                 const struct span *span, size_t row)
{
	struct attributes attributes = owner.name ? span->attributes : span->resource->attributes;
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *value = &attributes.items[i];
		struct attribute_column *column =
			value->key == values->ignored_key
				? NULL
				: find_column(values, owner, ran, value->key);
		if (column)
			add_reading(column, (struct reading){ value, span_duration_ns(span), row });
	}
}

static struct item item_of(const struct attribute_column *column, const uint64_t *holds,
                           const uint64_t *scope)
{
	return (struct item){
		.fact = { .kind = ITEM_ATTRIBUTE,
		          .operation = column->candidate.owner,
		          .key = column->candidate.name },
		.holds = holds,
		.scope = scope,
		.caller = INDEX_NONE,
		.choices = 1,
	};
}

static const char *value_text(struct rows *rows, const struct attribute *value)
{
	struct buffer text = { 0 };
	attribute_format(value, &text);
	const char *kept = arena_string(&rows->arena, buffer_slice(&text));
	buffer_free(&text);
	return kept;
}

static uint64_t *rows_with_reading(const struct attribute_column *column, struct rows *rows)
{
	uint64_t *set = rows_new_set(rows);
	vec_for_each(reading, &column->candidate.readings)
		set_add(set, reading->member);
	return set;
}

/* A metric that is missing was not being measured. */
static const uint64_t *label_scope(const struct attribute_column *column, struct rows *rows)
{
	return metric_of(column->candidate.name) == METRIC_COUNT ? column->ran
	                                                         : rows_with_reading(column, rows);
}

static void add_only_label(const struct attribute_column *column, struct rows *rows,
                           struct items *items)
{
	struct item item =
		item_of(column, rows_with_reading(column, rows), label_scope(column, rows));
	if (memcmp(item.holds, item.scope, rows->words * sizeof(*item.holds)) == 0)
		return;
	item.fact.value = value_text(rows, column->candidate.readings.items[0].value);
	vec_push(&items->all, item);
}

static void add_labels(const struct attribute_column *column, struct rows *rows,
                       struct items *items)
{
	struct coding coding = coding_as_categories(&column->candidate);
	const uint64_t *scope = label_scope(column, rows);
	uint64_t *sets = ARENA_NEW(&rows->arena, uint64_t, coding.levels.count * rows->words);
	for (size_t i = 0; i < coding.count; i++)
		set_add(sets + coding.categories[i] * rows->words, coding.members[i]);
	for (size_t i = 0; i < coding.levels.count && !coding.levels.items[i].is_pool; i++) {
		struct item item = item_of(column, sets + i * rows->words, scope);
		item.fact.value = value_text(rows, coding.levels.items[i].value);
		vec_push(&items->all, item);
	}
	coding_free(&coding);
}

/* Leaves each row its largest number. */
static void keep_largest(struct coding *coding)
{
	size_t kept = 0;
	for (size_t i = 0; i < coding->count; i++) {
		if (kept && coding->members[kept - 1] == coding->members[i]) {
			coding->numbers[kept - 1] =
				fmax(coding->numbers[kept - 1], coding->numbers[i]);
			continue;
		}
		coding->members[kept] = coding->members[i];
		coding->numbers[kept++] = coding->numbers[i];
	}
	coding->count = kept;
}

static void add_threshold(const struct attribute_column *column, struct rows *rows,
                          struct items *items)
{
	struct coding coding = coding_as_numbers(&column->candidate);
	keep_largest(&coding);
	const uint64_t *scope = rows_with_reading(column, rows);
	struct threshold threshold = threshold_find(&coding, rows);
	for (int is_above = 0; is_above <= 1 && threshold.choices; is_above++) {
		uint64_t *holds = rows_new_set(rows);
		for (size_t i = 0; i < coding.count; i++) {
			if ((coding.numbers[i] >= threshold.least) == is_above)
				set_add(holds, coding.members[i]);
		}
		struct item item = item_of(column, holds, scope);
		item.fact.relation = is_above ? RELATION_AT_LEAST : RELATION_BELOW;
		item.fact.value = arena_printf(&rows->arena, "%.15g", threshold.least);
		item.choices = threshold.choices;
		vec_push(&items->all, item);
	}
	coding_free(&coding);
}

static bool has_many_values(const struct attribute_column *column)
{
	const struct attribute *seen[LABELS_MAX];
	size_t count = 0;
	vec_for_each(reading, &column->candidate.readings) {
		size_t same = 0;
		while (same < count && !is_same_value(seen[same], reading->value))
			same++;
		if (same == LABELS_MAX)
			return true;
		if (same == count)
			seen[count++] = reading->value;
	}
	return false;
}

static bool explains_nothing(const struct attribute_column *column, const struct rows *rows)
{
	struct candidate first = column->candidate;
	first.readings.count = MIN(first.readings.count, READINGS_SCREENED);
	return candidate_names_instance(&first) ||
	       candidate_restates_duration(&first, rows->latencies_ns);
}

static void add_column(const struct attribute_column *column, struct rows *rows,
                       struct items *items)
{
	if (explains_nothing(column, rows) || !items_have_room(items))
		return;
	if (!column->varies)
		add_only_label(column, rows, items);
	else if (has_many_values(column) && candidate_is_quantity(&column->candidate))
		add_threshold(column, rows, items);
	else
		add_labels(column, rows, items);
}

void values_to_items(const struct values *values, struct rows *rows, struct items *items)
{
	items->is_cut |= values->is_cut;
	vec_for_each(column, &values->columns)
		add_column(column, rows, items);
}

void values_free(struct values *values)
{
	vec_for_each(column, &values->columns)
		vec_free(&column->candidate.readings);
	vec_free(&values->columns);
	map_free(&values->index);
}
