/* Makes a table's groups into the rows of a result. */
#include "base/text.h"
#include "base/units.h"
#include "query/table_state.h"

struct row {
	const struct plan *plan;
	const struct datum *keys;
	struct datum *aggregates;
	struct datum *ranks; /* the value of each ordering */
	uint64_t copies;
};

static int compare_samples(const void *left, const void *right)
{
	const struct table_sample *a = left;
	const struct table_sample *b = right;
	if (a->group != b->group)
		return COMPARE(a->group, b->group);
	if (a->aggregate != b->aggregate)
		return COMPARE(a->aggregate, b->aggregate);
	return datum_order(a->value, b->value);
}

/* The least value with at least that share of all at or below it. */
static struct datum nearest_rank(const struct table_sample *samples, size_t count, double share)
{
	double total = 0;
	for (size_t i = 0; i < count; i++)
		total += (double)samples[i].times;
	double rank = share * total * (1 - 1e-14); /* 0.07 * 100 must not come to more than 7 */
	double seen = (double)samples[0].times;
	size_t index = 0;
	while (seen < rank && index + 1 < count)
		seen += (double)samples[++index].times;
	return samples[index].value;
}

static void finish_quantiles(const struct table *table, struct row *rows)
{
	size_t count = table->samples.count;
	if (!count)
		return;
	struct table_sample *samples =
		memory_duplicate(table->samples.items, count, sizeof(*samples));
	qsort(samples, count, sizeof(*samples), compare_samples);
	for (size_t start = 0, end = 0; start < count; start = end) {
		const struct table_sample *first = &samples[start];
		while (end < count && samples[end].group == first->group &&
		       samples[end].aggregate == first->aggregate)
			end++;
		rows[first->group].aggregates[first->aggregate] = nearest_rank(
			first, end - start, table->plan->aggregates[first->aggregate].quantile);
	}
	free(samples);
}

static struct row row_of(const struct plan *plan, const struct table_group *group,
                         struct arena *arena)
{
	struct row row = {
		.plan = plan,
		.keys = group->keys,
		.aggregates = ARENA_NEW(arena, struct datum, plan->aggregate_count),
		.ranks = ARENA_NEW(arena, struct datum, plan->ordering_count),
		.copies = plan->lists_tuples ? group->tuples : 1,
	};
	for (uint32_t i = 0; i < plan->aggregate_count; i++) {
		const struct plan_aggregate *aggregate = &plan->aggregates[i];
		row.aggregates[i] = aggregate->operand
		                            ? partial_finish(&group->partials[i], aggregate->kind)
		                            : datum_int((int64_t)group->tuples);
	}
	return row;
}

static struct datum read_row(const struct expr *leaf, const void *context)
{
	const struct row *row = context;
	return leaf->kind == EXPR_KEY ? row->keys[leaf->index] : row->aggregates[leaf->index];
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;
	int order = 0;
	for (uint32_t i = 0; !order && i < a->plan->ordering_count; i++) {
		order = datum_order(a->ranks[i], b->ranks[i]);
		order = a->plan->orderings[i].descends ? -order : order;
	}
	for (uint32_t i = 0; !order && i < a->plan->key_count; i++)
		order = datum_order(a->keys[i], b->keys[i]);
	return order;
}

/* Leaves those that are to be shown at the front, in order, and returns how many they are. */
static size_t choose_rows(const struct plan *plan, struct row *rows, size_t count)
{
	size_t kept = 0;
	for (size_t i = 0; i < count; i++) {
		struct row *row = &rows[i];
		if (plan->having && !datum_is_true(expr_evaluate(plan->having, read_row, row)))
			continue;
		for (uint32_t j = 0; j < plan->ordering_count; j++)
			row->ranks[j] = expr_evaluate(plan->orderings[j].value, read_row, row);
		rows[kept++] = *row;
	}
	qsort(rows, kept, sizeof(*rows), compare_rows);
	return kept;
}

static struct attribute cell_of(struct datum datum, struct arena *arena)
{
	switch (datum.type) {
	case DATUM_BOOL:
		return attribute_bool(NULL, datum.integer);
	case DATUM_INT:
		return attribute_int(NULL, datum.integer);
	case DATUM_REAL:
		return attribute_double(NULL, datum.real);
	case DATUM_TEXT:
		return attribute_string(arena, NULL, (struct slice){ datum.text, datum.length });
	default:
		return (struct attribute){ 0 };
	}
}

static struct attribute *add_row(struct query_result *result)
{
	return result->cells + result->row_count++ * result->column_count;
}

static void add_copies(struct query_result *result, const struct row *row, uint64_t copies)
{
	struct attribute cells[PLAN_COLUMNS_MAX];
	for (size_t i = 0; i < result->column_count; i++)
		cells[i] = cell_of(expr_evaluate(row->plan->columns[i].value, read_row, row),
		                   &result->arena);
	for (uint64_t i = 0; i < copies; i++)
		memcpy(add_row(result), cells, result->column_count * sizeof(*cells));
}

static bool reads_key(const struct expr *expr)
{
	return expr && (expr->kind == EXPR_KEY || reads_key(expr->left) || reads_key(expr->right));
}

/* `row` is NULL if nothing is known of what was left out. */
static void add_overflow_row(struct query_result *result, const struct plan *plan,
                             const struct row *row)
{
	struct attribute mark = attribute_string(&result->arena, NULL, slice_of(OVERFLOW_MARK));
	struct attribute *cells = add_row(result);
	bool is_marked = false;
	for (size_t i = 0; i < result->column_count; i++) {
		const struct expr *value = plan->columns[i].value;
		is_marked |= reads_key(value);
		if (reads_key(value))
			cells[i] = mark;
		else if (row)
			cells[i] = cell_of(expr_evaluate(value, read_row, row), &result->arena);
	}
	if (!is_marked)
		cells[0] = mark;
}

static void warn_of_loss(struct query_result *result, uint64_t times, const char *cause)
{
	if (!times)
		return;
	result->overflow = count_add(result->overflow, times);
	warnings_add(&result->warnings, "the result ends in an overflow row: %s (%s time%s)", cause,
	             count_text(times).text, plural(times));
}

static void warn_of_losses(struct query_result *result, const struct table *table,
                           uint64_t surplus_rows)
{
	vec_for_each(loss, &table->losses)
		warn_of_loss(result, loss->times, loss->cause->text);
	warn_of_loss(result, count_add(table->surplus_tuples, surplus_rows),
	             arena_printf(&result->arena, "a tuple found no room among the %s %s allowed",
	                          count_text(table->groups_max).text,
	                          table->plan->lists_tuples ? "rows" : "groups"));
	if (table->has_rounded)
		warnings_add(&result->warnings,
		             "quantiles are within 0.4%%: there are more than %s different values",
		             count_text(TABLE_SAMPLES_MAX).text);
}

static struct query_result start_result(const struct plan *plan, size_t rows_max)
{
	struct query_result result = { .column_count = plan->column_count };
	result.text = arena_string(&result.arena, slice_of(plan->text));
	result.columns = ARENA_NEW(&result.arena, const char *, plan->column_count);
	for (uint32_t i = 0; i < plan->column_count; i++)
		result.columns[i] = arena_string(&result.arena, slice_of(plan->columns[i].name));
	result.cells = ARENA_NEW(&result.arena, struct attribute, rows_max * plan->column_count);
	return result;
}

/* The first is of TABLE_OVERFLOW. Aggregates without keys have their row even with no tuples. */
static struct row *make_rows(const struct table *table, struct arena *arena, size_t *count)
{
	const struct plan *plan = table->plan;
	struct row *rows = ARENA_NEW(arena, struct row, table->groups.count + 1);
	*count = 0;
	vec_for_each(group, &table->groups)
		rows[(*count)++] = row_of(plan, group, arena);
	finish_quantiles(table, rows);

	if (*count == 1 && !plan->key_count && !plan->lists_tuples) {
		struct table_group empty = {
			.partials = ARENA_NEW(arena, struct partial, plan->aggregate_count),
		};
		rows[(*count)++] = row_of(plan, &empty, arena);
	}
	return rows;
}

struct query_result table_result(const struct table *table)
{
	const struct plan *plan = table->plan;
	struct arena scratch = { 0 };
	size_t count = 0;
	struct row *overflow = make_rows(table, &scratch, &count);
	struct row *rows = overflow + 1;
	count = choose_rows(plan, rows, count - 1);

	uint64_t wanted = 0;
	for (size_t i = 0; i < count; i++)
		wanted = MIN(count_add(wanted, rows[i].copies), plan->limit);
	uint64_t shown = MIN(wanted, table->groups_max);
	struct query_result result = start_result(plan, shown + 1);
	for (size_t i = 0; result.row_count < shown; i++)
		add_copies(&result, &rows[i], MIN(rows[i].copies, shown - result.row_count));

	warn_of_losses(&result, table, wanted - shown);
	uint64_t known_tuples = table->groups.items[TABLE_OVERFLOW].tuples;
	result.overflow = MAX(result.overflow, known_tuples);
	if (result.overflow)
		add_overflow_row(&result, plan, known_tuples ? overflow : NULL);
	arena_free(&scratch);
	return result;
}
