#include "analysis/model/evidence.h"

#include <math.h>

#define ROWS_MIN 8
#define LATE_EVIDENCE_MIN 8 /* minus the logarithm of a bound on the chance */
/* Requests that are slow throughout bring the ends of parallel segments a little together, so it
 * takes more to call a segment a wait. */
#define TIGHTENING_IN_TASK 0.4
#define PILE_ONE_IN 3
#define SCATTER_OVER_PILE 4

static int64_t residual_ns(const struct gap_table *table, size_t row, int64_t anchor_floor_ns)
{
	int64_t least_ns = GAP_NONE;
	bool has_cause = false;
	vec_for_each(column, &table->columns) {
		int64_t gap_ns = column->gaps_ns[row];
		bool is_lock = column->wait.basis == BASIS_LOCK;
		if (!column->is_chosen || gap_ns == GAP_NONE ||
		    (is_lock && gap_ns > column->wait.lag.most_ns))
			continue;
		least_ns = MIN(least_ns, gap_ns - column->floor_ns);
		has_cause = true;
	}
	/* Within a task, the segment before has work of its own whatever else is waited for. */
	if (!has_cause || table->follows_in_task)
		least_ns = MIN(least_ns, table->since_anchor_ns[row] - anchor_floor_ns);
	return MAX(least_ns, 0);
}

void residuals_update(struct residuals *residuals)
{
	const struct gap_table *table = residuals->table;
	size_t count = table->row_count;
	if (!residuals->ns) {
		residuals->ns = NEW(int64_t, count);
		residuals->surprise = NEW(double, count);
		gaps_collect(&residuals->sorted, table->since_anchor_ns, count);
		residuals->anchor_floor_ns = gaps_floor(&residuals->sorted);
	}
	for (size_t row = 0; row < count; row++)
		residuals->ns[row] = residual_ns(table, row, residuals->anchor_floor_ns);
	gaps_collect(&residuals->sorted, residuals->ns, count);

	const struct gap *sorted = residuals->sorted.items;
	double surprise = 0;
	for (size_t i = 0; i < count; i++) {
		if (i && sorted[i].ns != sorted[i - 1].ns)
			surprise = log((double)count / (double)(count - i));
		residuals->surprise[sorted[i].row] = surprise;
	}
}

void residuals_free(struct residuals *residuals)
{
	free(residuals->ns);
	free(residuals->surprise);
	vec_free(&residuals->sorted);
	vec_free(&residuals->scratch);
}

static double tightening(struct residuals *residuals, const struct gap_column *candidate)
{
	gap_list *same_rows = &residuals->scratch;
	same_rows->count = 0;
	vec_for_each(residual, &residuals->sorted) {
		if (candidate->gaps_ns[residual->row] != GAP_NONE)
			vec_push(same_rows, *residual);
	}
	return gaps_entropy(same_rows, residuals->tick_ns) -
	       gaps_entropy(&candidate->sorted, residuals->tick_ns);
}

/* Fisher's sum of the surprises in the k rows with the smallest gaps, under Chernoff's bound, for
 * the best k. A gap is small when the node starts early too, so without a wait the sum falls short.
 */
static size_t count_late(const struct residuals *residuals, const struct gap_column *candidate)
{
	const gap_list *gaps = &candidate->sorted;
	const struct gap_table *table = residuals->table;
	double sum = 0;
	double best = LATE_EVIDENCE_MIN;
	size_t best_count = 0;
	for (size_t count = 1; count <= gaps->count; count++) {
		struct gap gap = gaps->items[count - 1];
		/* What ended early in the task's segment did not hold it up. */
		if (!table->follows_in_task || gap.ns < table->since_anchor_ns[gap.row] / 2)
			sum += residuals->surprise[gap.row];
		double mean = sum / (double)count;
		double evidence = mean > 1 ? (double)count * (mean - 1 - log(mean)) : 0;
		if (count > 1 && evidence > best) {
			best = evidence;
			best_count = count;
		}
	}
	return best_count;
}

static bool is_piled(struct residuals *residuals, const struct gap_column *candidate)
{
	const gap_list *gaps = &candidate->sorted;
	size_t pile = gaps_pile(gaps, candidate->floor_ns, residuals->tick_ns);
	if (!pile || pile > gaps->count / PILE_ONE_IN)
		return false;
	gap_list *others = &residuals->scratch;
	others->count = 0;
	for (size_t i = 0; i < pile; i++)
		vec_push(others, (struct gap){ .ns = residuals->ns[gaps->items[i].row] });
	gaps_sort(others);
	int64_t scatter_ns = others->items[pile * 3 / 4].ns - others->items[pile / 4].ns;
	int64_t width_ns = gaps->items[pile - 1].ns - candidate->floor_ns + residuals->tick_ns;
	return scatter_ns / SCATTER_OVER_PILE > width_ns;
}

static double gain(const struct residuals *residuals, const struct gap_column *candidate)
{
	const gap_list *sorted = &residuals->sorted;
	int64_t low_ns = sorted->items[sorted->count / 10].ns;
	double scale_ns = (double)(low_ns + residuals->tick_ns);
	double sum = 0;
	vec_for_each(gap, &candidate->sorted) {
		int64_t before_ns = residuals->ns[gap->row];
		int64_t after_ns = MAX(gap->ns - candidate->floor_ns, 0);
		if (after_ns < before_ns)
			sum += log(((double)before_ns + scale_ns) / ((double)after_ns + scale_ns));
	}
	return sum;
}

struct wait_evidence evidence_for(struct residuals *residuals, const struct gap_column *candidate)
{
	struct wait_evidence evidence = { 0 };
	size_t count = candidate->sorted.count;
	if (count < ROWS_MIN)
		return evidence;
	bool follows_in_task = residuals->table->follows_in_task;
	evidence.tightening = tightening(residuals, candidate);
	evidence.is_tighter = evidence.tightening >
	                      2 * entropy_noise(count) + (follows_in_task ? TIGHTENING_IN_TASK : 0);
	evidence.late_count = count_late(residuals, candidate);
	evidence.is_piled = follows_in_task && is_piled(residuals, candidate);
	if (evidence_suffices(evidence))
		evidence.gain = gain(residuals, candidate);
	return evidence;
}
