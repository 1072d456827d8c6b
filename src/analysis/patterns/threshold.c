/* To sort every number would take longer than it took to read them. So they go into buckets first,
 * and only the two buckets around the best boundary are sorted. */
#include "analysis/patterns/threshold.h"

#include <math.h>

#define BUCKET_COUNT 64 /* a power of two */

/* Some numbers that stay together. */
struct bucket {
	double least;
	size_t counts[SIDE_COUNT];
};

struct scan {
	struct contrast above; /* the numbers that have not been passed */
	struct threshold best;
	double strongest;
};

static int compare_buckets(const void *left, const void *right)
{
	return COMPARE(((const struct bucket *)left)->least, ((const struct bucket *)right)->least);
}

static enum side side_of(const struct coding *coding, const struct rows *rows, size_t i)
{
	return set_has(rows->sides[SIDE_AFTER], coding->members[i]) ? SIDE_AFTER : SIDE_BEFORE;
}

/* The buckets begin at a sample of the numbers. */
static void fill_buckets(struct bucket *buckets, const struct coding *coding,
                         const struct rows *rows)
{
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		buckets[i].least = coding->numbers[i * coding->count / BUCKET_COUNT];
	array_sort(buckets, BUCKET_COUNT, sizeof(*buckets), compare_buckets);
	for (size_t i = 0; i < coding->count; i++) {
		size_t at = 0;
		for (size_t step = BUCKET_COUNT / 2; step; step /= 2)
			at += buckets[at + step].least <= coding->numbers[i] ? step : 0;
		buckets[at].counts[side_of(coding, rows, i)]++;
	}
}

static void rewind_scan(struct scan *scan)
{
	scan->above.outside.hits = scan->above.outside.total;
	scan->above.inside.hits = scan->above.inside.total;
}

static void pass(struct scan *scan, const struct bucket *bucket)
{
	scan->above.outside.hits -= bucket->counts[SIDE_BEFORE];
	scan->above.inside.hits -= bucket->counts[SIDE_AFTER];
}

/* Tries a threshold before each bucket but the first. Returns the best one's index, or 0. */
static size_t scan_buckets(struct scan *scan, const struct bucket *buckets, size_t count)
{
	size_t best = 0;
	for (size_t i = 1; i < count; i++) {
		pass(scan, &buckets[i - 1]);
		if (buckets[i].least == buckets[i - 1].least)
			continue;
		scan->best.choices++;
		double strength = contrast_strength(scan->above);
		if (strength > scan->strongest) {
			scan->strongest = strength;
			scan->best.least = buckets[i].least;
			best = i;
		}
	}
	return best;
}

/* Tries every threshold between `low` and `high`. */
static void refine(struct scan *scan, const struct coding *coding, const struct rows *rows,
                   double low, double high)
{
	VEC(struct bucket) singles = { 0 };
	for (size_t i = 0; i < coding->count; i++) {
		struct bucket single = { .least = coding->numbers[i] };
		single.counts[side_of(coding, rows, i)] = 1;
		if (single.least < low)
			pass(scan, &single);
		else if (single.least < high)
			vec_push(&singles, single);
	}
	vec_sort(&singles, compare_buckets);
	scan_buckets(scan, singles.items, singles.count);
	vec_free(&singles);
}

/* Of buckets that begin at the same number, only the last has any. The first has all that is less
 * than the others. Returns how many are left. */
static size_t drop_empty(struct bucket *buckets)
{
	size_t count = 0;
	for (size_t i = 0; i < BUCKET_COUNT; i++) {
		if (buckets[i].counts[SIDE_BEFORE] || buckets[i].counts[SIDE_AFTER])
			buckets[count++] = buckets[i];
	}
	buckets[0].least = -INFINITY;
	return count;
}

struct threshold threshold_find(const struct coding *coding, const struct rows *rows)
{
	struct bucket buckets[BUCKET_COUNT] = { 0 };
	fill_buckets(buckets, coding, rows);
	size_t count = drop_empty(buckets);
	struct scan scan = { .strongest = -1 };
	for (size_t i = 0; i < count; i++) {
		scan.above.outside.total += buckets[i].counts[SIDE_BEFORE];
		scan.above.inside.total += buckets[i].counts[SIDE_AFTER];
	}
	rewind_scan(&scan);
	size_t best = scan_buckets(&scan, buckets, count);
	rewind_scan(&scan);
	refine(&scan, coding, rows, buckets[best ? best - 1 : 0].least,
	       best + 1 < count ? buckets[best + 1].least : INFINITY);
	return scan.best;
}
