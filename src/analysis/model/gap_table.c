#include "analysis/model/gap_table.h"

#include <math.h>

#define COLUMNS_MAX 40

/* Where the node is in the sample. */
struct place_in_sample {
	const struct family *family;
	uint32_t position;
};

typedef VEC(struct place_in_sample) place_list;

static place_list find_places(const struct scope *scope, uint32_t node, bool *follows_in_task)
{
	place_list places[2] = { 0 }; /* at the start of a task, and within one */
	vec_for_each(family, &scope->families) {
		const struct member *members = &scope->members.items[family->first];
		for (uint32_t i = 0; i < family->count; i++) {
			if (members[i].node != node || members[i].is_extra)
				continue;
			vec_push(&places[members[i].previous != MODEL_NONE],
			         (struct place_in_sample){ family, i });
			break;
		}
	}
	*follows_in_task = places[1].count > places[0].count;
	vec_free(&places[!*follows_in_task]);
	return places[*follows_in_task];
}

static uint32_t previous_group(const struct scope *scope, struct place_in_sample place)
{
	const struct member *members = &scope->members.items[place.family->first];
	return members[members[place.position].previous].group;
}

static struct gap_column *column_for(struct gap_table *table, uint32_t *columns, uint32_t group)
{
	if (columns[group] == MODEL_NONE) {
		struct gap_column column = { .wait = { .group = group },
			                     .gaps_ns = NEW(int64_t, table->row_count) };
		for (size_t row = 0; row < table->row_count; row++)
			column.gaps_ns[row] = GAP_NONE;
		columns[group] = table->columns.count;
		vec_push(&table->columns, column);
	}
	return &table->columns.items[columns[group]];
}

static void add_locks(struct gap_table *table, uint32_t *columns, const struct scope *scope,
                      uint32_t group)
{
	vec_for_each(pair, &scope->exclusions) {
		if ((pair->first != group && pair->second != group) || !pair->handover.most_ns)
			continue;
		uint32_t other = pair->first == group ? pair->second : pair->first;
		struct gap_column *column = column_for(table, columns, other);
		column->wait = (struct wait){ other, BASIS_LOCK, pair->handover };
		column->is_chosen = true;
	}
}

/* What is always over before the task's last segment began cannot have held that segment up. */
static bool is_behind_task(const struct scope *scope, const struct member *members,
                           const struct member *a, const struct member *b)
{
	if (b->previous == MODEL_NONE)
		return false;
	const struct member *previous = &members[b->previous];
	return a->activity == previous->activity || a->start_ns >= previous->end_ns ||
	       (previous->node != MODEL_NONE &&
	        bit_matrix_has(&scope->order, a->node, previous->node));
}

static void fill_row(struct gap_table *table, uint32_t *columns, const struct scope *scope,
                     struct place_in_sample place, size_t row)
{
	const struct member *members = &scope->members.items[place.family->first];
	const struct member *b = &members[place.position];
	int64_t anchor_ns =
		b->previous == MODEL_NONE ? place.family->start_ns : members[b->previous].start_ns;
	table->since_anchor_ns[row] = b->start_ns - anchor_ns;
	table->since_any_end_ns[row] = GAP_NONE;
	for (const struct member *a = members; a < b; a++) {
		if (a->is_finish || a->is_detached || !member_precedes(scope, a, b))
			continue;
		int64_t gap_ns = b->start_ns - a->end_ns;
		/* An end just after the start has freed no worker: both got the same message. */
		if (gap_ns >= 0)
			table->since_any_end_ns[row] = MIN(table->since_any_end_ns[row], gap_ns);
		if (a->group == MODEL_NONE)
			continue;
		bool is_lock = columns[a->group] != MODEL_NONE &&
		               table->columns.items[columns[a->group]].wait.basis == BASIS_LOCK;
		if (!is_lock &&
		    (!member_is_due(scope, a, b) || is_behind_task(scope, members, a, b)))
			continue;
		int64_t *cell = &column_for(table, columns, a->group)->gaps_ns[row];
		*cell = MIN(*cell, gap_ns);
	}
}

/* Locks come first. */
static int compare_columns(const void *left, const void *right)
{
	const struct gap_column *a = left;
	const struct gap_column *b = right;
	if (a->is_chosen != b->is_chosen)
		return COMPARE(b->is_chosen, a->is_chosen);
	if (a->floor_ns != b->floor_ns)
		return COMPARE(a->floor_ns, b->floor_ns);
	return COMPARE(b->wait.group, a->wait.group);
}

static void count_nearest(struct gap_table *table)
{
	for (size_t row = 0; row < table->row_count; row++) {
		struct gap_column *nearest = NULL;
		vec_for_each(column, &table->columns) {
			if (!column->is_chosen &&
			    column->gaps_ns[row] < (nearest ? nearest->gaps_ns[row] : GAP_NONE))
				nearest = column;
		}
		if (nearest)
			nearest->nearest_count++;
	}
}

static void column_free(struct gap_column *column)
{
	free(column->gaps_ns);
	vec_free(&column->sorted);
}

/* Where two segments always end together, timing cannot say which waited. But the one that waits
 * has the other's variation on top of its own, or at least is the longer. */
static bool is_the_waiter(const struct scope *scope, const struct gap_column *column,
                          uint32_t own_group)
{
	const gap_list *gaps = &column->sorted;
	if (own_group == MODEL_NONE || !gaps->count ||
	    gaps->items[gaps->count * 9 / 10].ns > scope->tolerance_ns + scope->tick_ns)
		return false;
	const struct model_group *own = &scope->groups.items[own_group];
	const struct model_group *other = &scope->groups.items[column->wait.group];
	if (fabs(other->entropy - own->entropy) > 2 * entropy_noise(gaps->count))
		return other->entropy > own->entropy;
	return other->median_ns > own->median_ns;
}

/* `own_group` is that of the task's segment before the node, if there is one. */
static void keep_nearest(struct gap_table *table, const struct scope *scope, uint32_t own_group)
{
	vec_for_each(column, &table->columns) {
		gaps_collect(&column->sorted, column->gaps_ns, table->row_count);
		column->floor_ns = column->sorted.count ? gaps_floor(&column->sorted) : GAP_NONE;
	}
	vec_sort(&table->columns, compare_columns);
	size_t others = 0;
	size_t kept = 0;
	vec_for_each(column, &table->columns) {
		if (!column->is_chosen &&
		    (is_the_waiter(scope, column, own_group) || ++others > COLUMNS_MAX)) {
			column_free(column);
			continue;
		}
		if (column->is_chosen)
			column->floor_ns = column->wait.lag.least_ns;
		table->columns.items[kept++] = *column;
	}
	table->columns.count = kept;
}

struct gap_table gap_table_find(const struct causal_model *model, const struct scope *scope,
                                uint32_t node)
{
	struct gap_table table = { 0 };
	place_list places = find_places(scope, node, &table.follows_in_task);
	table.row_count = places.count;
	table.since_anchor_ns = NEW(int64_t, places.count);
	table.since_any_end_ns = NEW(int64_t, places.count);

	uint32_t *columns = NEW(uint32_t, scope->groups.count);
	memset(columns, 0xff, scope->groups.count * sizeof(*columns));
	add_locks(&table, columns, scope, scope->nodes.items[node].group);
	for (size_t row = 0; row < places.count; row++)
		fill_row(&table, columns, scope, places.items[row], row);
	keep_nearest(&table, scope,
	             table.follows_in_task ? previous_group(scope, places.items[0]) : MODEL_NONE);
	vec_for_each(column, &table.columns)
		column->task = group_kind(model, scope, column->wait.group)->task;
	count_nearest(&table);
	free(columns);
	vec_free(&places);
	return table;
}

void gap_table_free(struct gap_table *table)
{
	vec_for_each(column, &table->columns)
		column_free(column);
	vec_free(&table->columns);
	free(table->since_anchor_ns);
	free(table->since_any_end_ns);
}
