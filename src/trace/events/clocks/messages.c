#include "trace/events/clocks/messages.h"

#include <math.h>

#include "trace/events/quantiles.h"

#define BLUR_QUANTILE 0.05
#define BLUR_MIN_RANK 8
#define CHANGES_MIN 16
/* Normal noise has a blur of 0.089 deviations, and exponential noise one of 0.05 means. */
#define JITTER_PER_BLUR 40

#define BIN_BITS 3 /* to each power of two */
#define BINS (64 << BIN_BITS)
#define MEMORY_SLOTS 4096
#define LEAN_MIN_Z 3.5
#define SPREAD_MIN_RATIO 1.15
#define PILE_SEARCHES 16 /* for each column */
#define PILE_MIN_GAIN 2
#define DOUBT_HANDICAP 2

struct pair {
	uint32_t a, b; /* columns */
	double blur_ns, cost;
	bool is_piled; /* only the requests in the pile count */
	struct pile pile;
};

/* The latest two differences between a pair of events, on one pair of clocks. */
struct recollection {
	uint64_t key;
	double latest_ns, earlier_ns;
	uint32_t count;
};

struct comparison {
	struct recollection memory[MEMORY_SLOTS];
	uint64_t round;
	uint32_t changes[BINS], change_count;
	uint32_t leaning_late, triple_count;
};

/* The bits of a float are nearly its logarithm. */
static size_t bin_of(double change_ns)
{
	float value = (float)fabs(change_ns) * 16 + 1;
	uint32_t bits = 0;
	memcpy(&bits, &value, sizeof(bits));
	return MIN((bits >> (23 - BIN_BITS)) - (127 << BIN_BITS), BINS - 1);
}

static double bin_start_ns(size_t bin)
{
	double fraction = (double)(bin % (1 << BIN_BITS)) / (1 << BIN_BITS);
	return (ldexp(1 + fraction, (int)(bin >> BIN_BITS)) - 1) / 16;
}

static void note_difference(struct comparison *comparison, uint32_t clocks, double difference_ns)
{
	uint64_t key = comparison->round << 32 | clocks;
	struct recollection *past = &comparison->memory[clocks * 2654435761U >> 20];
	if (past->key != key)
		*past = (struct recollection){ .key = key };
	if (past->count) {
		comparison->changes[bin_of(difference_ns - past->latest_ns)]++;
		comparison->change_count++;
	}
	if (past->count++ % 3 == 2) {
		double low = MIN(difference_ns, MIN(past->latest_ns, past->earlier_ns));
		double high = MAX(difference_ns, MAX(past->latest_ns, past->earlier_ns));
		double middle = difference_ns + past->latest_ns + past->earlier_ns - low - high;
		comparison->leaning_late += middle - low < high - middle;
		comparison->triple_count++;
	}
	past->earlier_ns = past->latest_ns;
	past->latest_ns = difference_ns;
}

static void compare(struct comparison *comparison, const struct timetable *table, struct pair pair)
{
	comparison->round++;
	memset(comparison->changes, 0, sizeof(comparison->changes));
	comparison->change_count = comparison->leaning_late = comparison->triple_count = 0;
	const struct cell *a = table->columns.items[pair.a].cells;
	const struct cell *b = table->columns.items[pair.b].cells;
	for (const struct cell *end = a + table->request_count; a < end; a++, b++) {
		bool is_local = a->machine == b->machine;
		if (!a->is_present || !b->is_present ||
		    (!is_local && (a->clock == CLOCK_NONE || b->clock == CLOCK_NONE)))
			continue;
		if (pair.is_piled && !pile_holds(&pair.pile, a, b))
			continue;
		note_difference(comparison, is_local ? 0 : a->clock * CLOCKS_MAX + b->clock,
		                cells_apart_ns(a, b));
	}
}

/* With few changes it errs on the high side, since among many pairs some are sharp by luck. */
static double blur_ns(const struct comparison *comparison)
{
	double wanted = BLUR_QUANTILE * comparison->change_count;
	double rank = fmax(wanted, BLUR_MIN_RANK);
	double left = rank;
	size_t bin = 0;
	for (; left > comparison->changes[bin]; bin++)
		left -= comparison->changes[bin];
	double width_ns = bin_start_ns(bin + 1) - bin_start_ns(bin);
	double value_ns = bin_start_ns(bin) + width_ns * left / comparison->changes[bin];
	return value_ns * wanted / rank * (1 + 2 * BLUR_MIN_RANK / rank);
}

/* Among pairs that are about as sharp, the likelier kinds of step win. */
static double handicap(const struct timetable_column *a, const struct timetable_column *b)
{
	if (a->task == b->task)
		return 0.8;
	if ((a->ends_run && b->starts_run) || (b->ends_run && a->starts_run))
		return 1;
	if (a->starts_run && b->starts_run)
		return 2;
	return a->starts_run || b->starts_run || a->ends_run || b->ends_run ? 1.25 : 1.5;
}

static int compare_costs(const void *left, const void *right)
{
	const struct pair *x = left;
	const struct pair *y = right;
	if (x->cost != y->cost)
		return COMPARE(x->cost, y->cost);
	return x->a != y->a ? COMPARE(x->a, y->a) : COMPARE(x->b, y->b);
}

typedef VEC(struct pair) pair_list;

static void measure_pairs(const struct timetable *table, struct comparison *comparison,
                          pair_list *pairs)
{
	const struct timetable_column *columns = table->columns.items;
	for (uint32_t a = 0; a < table->columns.count; a++) {
		for (uint32_t b = a + 1; b < table->columns.count; b++) {
			struct pair pair = { .a = a, .b = b };
			compare(comparison, table, pair);
			if (comparison->change_count < CHANGES_MIN)
				continue;
			pair.blur_ns = blur_ns(comparison);
			pair.cost = pair.blur_ns * handicap(&columns[a], &columns[b]);
			vec_push(pairs, pair);
		}
	}
}

/* Kruskal's algorithm. */
static void keep_spanning_tree(pair_list *pairs, size_t column_count)
{
	size_t *trees = NEW(size_t, column_count);
	for (size_t i = 0; i < column_count; i++)
		trees[i] = i;
	size_t kept = 0;
	vec_sort(pairs, compare_costs);
	vec_for_each(pair, pairs) {
		size_t joined = trees[pair->b];
		if (trees[pair->a] == joined)
			continue;
		for (size_t i = 0; i < column_count; i++)
			trees[i] = trees[i] == joined ? trees[pair->a] : trees[i];
		pairs->items[kept++] = *pair;
	}
	pairs->count = kept;
	free(trees);
}

/* The blur of the usual step within a task. */
static double work_blur_ns(const struct timetable *table, const pair_list *tree)
{
	number_list blurs = { 0 };
	vec_for_each(pair, tree) {
		if (table->columns.items[pair->a].task == table->columns.items[pair->b].task)
			vec_push(&blurs, pair->blur_ns);
	}
	double median_ns = blurs.count ? median_of(blurs.items, blurs.count) : INFINITY;
	vec_free(&blurs);
	return median_ns;
}

/* Of two first events, the caller's run lasts longer. Of two others, the receiver has been waiting:
 * its step holds the sender's, and so varies more, or else lasts longer. */
static bool seems_to_send(const struct timetable_column *a, const struct timetable_column *b)
{
	if (a->starts_run || b->starts_run)
		return a->starts_run == b->starts_run ? a->run_ns > b->run_ns : b->starts_run;
	if (fmax(a->lead_spread_ns, b->lead_spread_ns) >
	    SPREAD_MIN_RATIO * fmin(a->lead_spread_ns, b->lead_spread_ns))
		return a->lead_spread_ns < b->lead_spread_ns;
	return a->lead_ns < b->lead_ns;
}

/* A lag has a floor and a tail. If the differences lean one way, that is the direction. */
static struct message orient(const struct timetable *table, struct pair pair,
                             const struct comparison *comparison)
{
	const struct timetable_column *a = &table->columns.items[pair.a];
	const struct timetable_column *b = &table->columns.items[pair.b];
	double lean = 2.0 * comparison->leaning_late - comparison->triple_count;
	bool leans = fabs(lean) > LEAN_MIN_Z * sqrt(comparison->triple_count);
	bool is_forward = leans ? lean > 0 : seems_to_send(a, b);
	struct message message = { .sender = is_forward ? a : b,
		                   .receiver = is_forward ? b : a,
		                   .jitter_ns = JITTER_PER_BLUR * pair.blur_ns,
		                   .is_piled = pair.is_piled,
		                   .pile = is_forward ? pair.pile : pile_reversed(pair.pile) };
	bool is_floor = message.is_piled && message.pile.is_least;
	message.is_certain =
		!message.sender->starts_run && (leans || is_floor || message.receiver->starts_run);
	return message;
}

/* Regular work makes piles too, between the neighbours of a message's two events. But a receiver
 * that waits now and then has no step of its own that is as sharp. */
static bool may_wait_for(const struct message *message, double receiver_blur_ns)
{
	if (message->sender->starts_run)
		return false;
	if (message->receiver->starts_run)
		return message->sender->ends_run &&
		       JITTER_PER_BLUR * receiver_blur_ns > PILE_MIN_GAIN * message->jitter_ns;
	return message->receiver->lead_spread_ns > message->jitter_ns / 2;
}

static void narrow_to_pile(const struct timetable *table, struct comparison *comparison,
                           const double *arrival_blurs_ns, struct pair *pair)
{
	const struct timetable_column *a = &table->columns.items[pair->a];
	const struct timetable_column *b = &table->columns.items[pair->b];
	struct pair piled = { .a = pair->a, .b = pair->b, .is_piled = true };
	if (a->task == b->task || !pile_find(table, a, b, &piled.pile))
		return;
	compare(comparison, table, piled);
	if (comparison->change_count < CHANGES_MIN)
		return;
	piled.blur_ns = blur_ns(comparison);
	struct message message = orient(table, piled, comparison);
	piled.cost = piled.blur_ns * handicap(a, b) * (message.is_certain ? 1 : DOUBT_HANDICAP);
	if (piled.cost < pair->cost &&
	    may_wait_for(&message, arrival_blurs_ns[message.receiver - table->columns.items]))
		*pair = piled;
}

/* For each column, the least blur of what may be a message to it. */
static double *find_arrival_blurs_ns(const struct timetable *table, const pair_list *pairs)
{
	const struct timetable_column *columns = table->columns.items;
	double *blurs_ns = NEW(double, table->columns.count);
	for (size_t i = 0; i < table->columns.count; i++)
		blurs_ns[i] = INFINITY;
	vec_for_each(pair, pairs) {
		if (columns[pair->a].task == columns[pair->b].task)
			continue;
		if (!columns[pair->a].starts_run)
			blurs_ns[pair->b] = fmin(blurs_ns[pair->b], pair->blur_ns);
		if (!columns[pair->b].starts_run)
			blurs_ns[pair->a] = fmin(blurs_ns[pair->a], pair->blur_ns);
	}
	return blurs_ns;
}

/* A search takes a sort, so only the sharpest pairs of each column get one. */
static void narrow_to_piles(const struct timetable *table, struct comparison *comparison,
                            pair_list *pairs)
{
	size_t *searches = NEW(size_t, table->columns.count);
	double *arrival_blurs_ns = find_arrival_blurs_ns(table, pairs);
	vec_sort(pairs, compare_costs);
	vec_for_each(pair, pairs) {
		if (MIN(searches[pair->a], searches[pair->b]) >= PILE_SEARCHES)
			continue;
		searches[pair->a]++;
		searches[pair->b]++;
		narrow_to_pile(table, comparison, arrival_blurs_ns, pair);
	}
	free(arrival_blurs_ns);
	free(searches);
}

void messages_find(const struct timetable *table, message_list *out)
{
	struct comparison *comparison = NEW(struct comparison, 1);
	pair_list pairs = { 0 };
	measure_pairs(table, comparison, &pairs);
	narrow_to_piles(table, comparison, &pairs);
	keep_spanning_tree(&pairs, table->columns.count);
	double work_ns = work_blur_ns(table, &pairs);
	vec_for_each(pair, &pairs) {
		compare(comparison, table, *pair);
		struct message message = orient(table, *pair, comparison);
		message.is_certain &= pair->blur_ns < work_ns;
		vec_push(out, message);
	}
	vec_free(&pairs);
	free(comparison);
}
