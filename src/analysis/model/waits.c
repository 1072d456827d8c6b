/* "Always earlier" is not "waited for". Each node gets the fewest candidates that explain when it
 * starts, by stepwise selection: add the best while there is evidence for one, then drop those that
 * later choices have made needless. */
#include <stdatomic.h>

#include "analysis/model/evidence.h"
#include "base/workers.h"

#define ROWS_MIN 16
#define HUG_OVER_GAP 8
#define HUG_OVER_TASK_SEGMENT 4
#define OWN_WORK_ONE_IN 20 /* fewer rows than that are the tails of lags */
#define PILE_OVER_LATE 4
#define SPREAD_OVER_ECHO 2
#define THREADED_MEMBERS_MIN 20000

struct learning {
	const struct causal_model *model;
	struct scope *scope;
	bool *is_sparse; /* per node: too few rows to learn from */
	atomic_uint next_node;
};

struct option {
	struct gap_column *column;
	struct wait_evidence evidence;
};

static int64_t quartile_ns(const struct gap_column *column, size_t quartile)
{
	return column->sorted.items[column->sorted.count * quartile / 4].ns;
}

/* Ends in two tasks that are closer than the lag can resolve: the later is likely to be a receipt
 * of the earlier. A wait for the earlier is then true whichever of them it is for. */
static bool is_echo(const struct gap_column *nearer, const struct gap_column *farther)
{
	size_t rows = MAX(nearer->sorted.count, farther->sorted.count);
	size_t unshared = rows - MIN(nearer->sorted.count, farther->sorted.count);
	int64_t spread_ns = quartile_ns(nearer, 3) - quartile_ns(nearer, 1);
	return nearer->task != farther->task && unshared <= violations_allowed(rows) &&
	       llabs(quartile_ns(farther, 2) - quartile_ns(nearer, 2)) <
	               spread_ns / SPREAD_OVER_ECHO;
}

/* Otherwise the nearer of two that are as good stays. */
static bool is_better(struct option farther, struct option nearer)
{
	if (farther.evidence.is_tighter != nearer.evidence.is_tighter)
		return farther.evidence.is_tighter;
	if (!farther.evidence.is_tighter)
		return farther.evidence.gain > nearer.evidence.gain;
	size_t rows = farther.column->sorted.count;
	if (is_echo(nearer.column, farther.column))
		return farther.evidence.tightening + entropy_noise(rows) / 2 >
		       nearer.evidence.tightening;
	return (farther.evidence.tightening - entropy_noise(rows)) * (double)rows >
	       nearer.evidence.tightening * (double)nearer.column->sorted.count;
}

static bool choose_one(struct gap_table *table, struct residuals *residuals)
{
	struct option best = { 0 };
	residuals_update(residuals);
	vec_for_each(column, &table->columns) {
		if (column->is_chosen)
			continue;
		struct option option = { column, evidence_for(residuals, column) };
		if (evidence_suffices(option.evidence) && (!best.column || is_better(option, best)))
			best = option;
	}
	if (best.column)
		best.column->is_chosen = true;
	return best.column;
}

static struct lag lag_of(const struct gap_column *column, struct wait_evidence evidence,
                         int64_t tick_ns)
{
	size_t count = gaps_pile(&column->sorted, column->floor_ns, tick_ns);
	if (!count)
		count = column->sorted.count;
	if (!evidence.is_tighter && evidence.late_count &&
	    count > PILE_OVER_LATE * evidence.late_count)
		count = evidence.late_count;
	return gaps_lag(&column->sorted, count, tick_ns);
}

/* The farthest go first: they are the likeliest to have stood in for a nearer one. */
static void drop_needless(struct gap_table *table, struct residuals *residuals)
{
	for (size_t i = table->columns.count; i-- > 0;) {
		struct gap_column *column = &table->columns.items[i];
		if (!column->is_chosen || column->wait.basis == BASIS_LOCK)
			continue;
		column->is_chosen = false;
		residuals_update(residuals);
		struct wait_evidence evidence = evidence_for(residuals, column);
		column->is_chosen = evidence_suffices(evidence);
		column->wait.lag = lag_of(column, evidence, residuals->tick_ns);
	}
}

static bool hugs_within_task(const struct gap_table *table, const struct gap_column *column)
{
	const struct gap *median = &column->sorted.items[column->sorted.count / 2];
	return median->ns < table->since_anchor_ns[median->row] / HUG_OVER_TASK_SEGMENT;
}

/* Where nothing varies, or the lag varies more than all else, there is no evidence either way. The
 * candidate that mostly ends last then stands, unless the node keeps its own time better. */
static void presume_nearest(struct gap_table *table, struct residuals *residuals)
{
	struct gap_column *nearest = NULL;
	vec_for_each(column, &table->columns) {
		if (column->is_chosen && column->wait.basis == BASIS_SEEN)
			return;
		if (column->nearest_count > (nearest ? nearest->nearest_count : 0))
			nearest = column;
	}
	if (!nearest || (table->follows_in_task && !hugs_within_task(table, nearest)))
		return;
	residuals_update(residuals);
	if (evidence_for(residuals, nearest).tightening < -2 * entropy_noise(nearest->sorted.count))
		return;
	nearest->is_chosen = true;
	nearest->wait.basis = BASIS_PRESUMED;
}

/* Without statistics, whatever was ever the last to end is presumed. */
static void presume_all_nearest(struct gap_table *table)
{
	vec_for_each(column, &table->columns) {
		if (!column->nearest_count ||
		    (table->follows_in_task && !hugs_within_task(table, column)))
			continue;
		column->is_chosen = true;
		column->wait.basis = BASIS_PRESUMED;
	}
}

static bool is_pooled(const struct gap_table *table)
{
	size_t hugs = 0;
	for (size_t row = 0; row < table->row_count; row++) {
		int64_t explained_ns = table->since_anchor_ns[row];
		vec_for_each(column, &table->columns) {
			if (column->is_chosen)
				explained_ns = MIN(explained_ns, column->gaps_ns[row]);
		}
		hugs += table->since_any_end_ns[row] < explained_ns / HUG_OVER_GAP;
	}
	return !table->follows_in_task && 3 * hugs > 2 * table->row_count;
}

/* The median length of the task's segment before the node, where nothing held it up. */
static int64_t own_work_ns(const struct gap_table *table)
{
	gap_list lengths = { 0 };
	for (size_t row = 0; row < table->row_count; row++) {
		bool has_waited = false;
		vec_for_each(column, &table->columns)
			has_waited |= column->is_chosen && column->wait.basis != BASIS_PRESUMED &&
			              column->gaps_ns[row] <= column->wait.lag.most_ns;
		if (!has_waited)
			vec_push(&lengths, (struct gap){ .ns = table->since_anchor_ns[row] });
	}
	gaps_sort(&lengths);
	bool is_known = lengths.count > table->row_count / OWN_WORK_ONE_IN;
	int64_t median_ns = is_known ? lengths.items[lengths.count / 2].ns : 0;
	vec_free(&lengths);
	return median_ns;
}

static void select_waits(struct gap_table *table, int64_t tick_ns, bool may_presume)
{
	struct residuals residuals = { .table = table, .tick_ns = tick_ns };
	while (choose_one(table, &residuals))
		continue;
	drop_needless(table, &residuals);
	if (may_presume)
		presume_nearest(table, &residuals);
	residuals_free(&residuals);
}

static void learn_node(struct learning *learning, uint32_t index)
{
	const struct causal_model *model = learning->model;
	const struct scope *scope = learning->scope;
	struct node *node = &scope->nodes.items[index];
	struct gap_table table = gap_table_find(model, scope, index);
	bool is_finish = !group_kind(model, scope, node->group);
	bool is_one_thread = !model->has_tasks && !scope->is_concurrent;
	learning->is_sparse[index] = table.row_count < ROWS_MIN;
	if (is_one_thread || learning->is_sparse[index]) {
		if (!is_finish)
			presume_all_nearest(&table);
		node->is_pooled = !model->has_tasks;
	} else {
		if (table.columns.count)
			select_waits(&table, scope->tick_ns, !is_finish);
		node->is_pooled = is_pooled(&table);
		node->own_work_ns = table.follows_in_task ? own_work_ns(&table) : 0;
	}
	vec_for_each(column, &table.columns) {
		if (column->is_chosen)
			vec_push(&node->waits, column->wait);
	}
	gap_table_free(&table);
}

static void learn_nodes(void *context, size_t worker)
{
	(void)worker;
	struct learning *learning = context;
	for (uint32_t node; (node = learning->next_node++) < learning->scope->nodes.count;)
		learn_node(learning, node);
}

/* A rare occurrence does as the one before it. And a stage waits for each of its items, even if
 * all but the first are there long before. */
static void inherit(const struct learning *learning, uint32_t index, const struct node *earlier)
{
	const struct scope *scope = learning->scope;
	struct node *node = &scope->nodes.items[index];
	bool is_sparse = learning->is_sparse[index];
	if (is_sparse && !learning->is_sparse[scope->groups.items[node->group].nodes[0]]) {
		node->waits.count = 0;
		node->own_work_ns = earlier->own_work_ns;
		node->is_pooled |= earlier->is_pooled;
	}
	vec_for_each(wait, &earlier->waits) {
		if ((is_sparse || bit_matrix_has(&scope->pipelined, wait->group, node->group)) &&
		    !node_wait_for(node, wait->group))
			vec_push(&node->waits, *wait);
	}
}

void scope_learn_waits(const struct causal_model *model, struct scope *scope)
{
	struct learning learning = {
		.model = model,
		.scope = scope,
		.is_sparse = NEW(bool, scope->nodes.count),
	};
	bool is_large = scope->members.count >= THREADED_MEMBERS_MIN;
	workers_run(is_large ? workers_count() : 1, learn_nodes, &learning);
	vec_for_each(group, &scope->groups) {
		for (uint32_t i = 1; i < group->node_count; i++)
			inherit(&learning, group->nodes[i],
			        &scope->nodes.items[group->nodes[i - 1]]);
	}
	free(learning.is_sparse);
}
