#include "analysis/model/gaps.h"

#include <math.h>

#define SPACINGS 24
#define CORRUPT_ONE_IN 1000
#define PILE_OVER_NEXT 4
#define PILE_DEVIATIONS 3.5
#define TAIL_OVER_PILE 3 /* an exponential lag is a pile by 1.4 means, and 98% of it in three */
#define RADIX_BITS 8
#define RADIX (1 << RADIX_BITS)

static size_t digit_of(struct gap gap, int64_t least_ns, unsigned shift)
{
	return ((uint64_t)gap.ns - (uint64_t)least_ns) >> shift & (RADIX - 1);
}

/* By radix: learning spends most of its time here. */
void gaps_sort(gap_list *gaps)
{
	int64_t least_ns = INT64_MAX;
	int64_t most_ns = INT64_MIN;
	vec_for_each(gap, gaps) {
		least_ns = MIN(least_ns, gap->ns);
		most_ns = MAX(most_ns, gap->ns);
	}
	if (least_ns >= most_ns)
		return;

	uint64_t range = (uint64_t)most_ns - (uint64_t)least_ns;
	struct gap *spare = NEW(struct gap, gaps->count);
	for (unsigned shift = 0; shift < 64 && range >> shift; shift += RADIX_BITS) {
		size_t starts[RADIX + 1] = { 0 };
		vec_for_each(gap, gaps)
			starts[digit_of(*gap, least_ns, shift) + 1]++;
		for (size_t digit = 0; digit < RADIX; digit++)
			starts[digit + 1] += starts[digit];
		vec_for_each(gap, gaps)
			spare[starts[digit_of(*gap, least_ns, shift)]++] = *gap;
		memcpy(gaps->items, spare, gaps->count * sizeof(*spare));
	}
	free(spare);
}

void gaps_collect(gap_list *gaps, const int64_t *values, size_t count)
{
	gaps->count = 0;
	vec_reserve(gaps, count);
	for (uint32_t row = 0; row < count; row++) {
		if (values[row] != GAP_NONE)
			gaps->items[gaps->count++] = (struct gap){ values[row], row };
	}
	gaps_sort(gaps);
}

double gaps_entropy(const gap_list *gaps, int64_t tick_ns)
{
	size_t trimmed = gaps->count / 100;
	size_t last = gaps->count - 1 - 2 * trimmed;
	size_t spacings = MAX(MIN(SPACINGS, last / 4), 1);
	const struct gap *kept = gaps->items + trimmed;
	double sum = 0;
	for (size_t i = 0; i < spacings; i++) {
		int64_t width_ns =
			kept[(i + 1) * last / spacings].ns - kept[i * last / spacings].ns;
		sum += log((double)width_ns * (double)spacings + (double)tick_ns);
	}
	return sum / (double)spacings;
}

double entropy_noise(size_t count)
{
	return 1.5 / sqrt((double)count);
}

int64_t gaps_floor(const gap_list *gaps)
{
	return gaps->items[gaps->count / CORRUPT_ONE_IN].ns;
}

size_t gaps_pile(const gap_list *gaps, int64_t floor_ns, int64_t tick_ns)
{
	size_t beyond = 0;
	for (size_t count = 1; count <= gaps->count; count++) {
		int64_t top_ns = MAX(gaps->items[count - 1].ns, floor_ns);
		if (count < gaps->count && gaps->items[count].ns <= top_ns)
			continue;
		while (beyond < gaps->count &&
		       gaps->items[beyond].ns - top_ns <= top_ns - floor_ns + tick_ns)
			beyond++;
		size_t next = beyond - count;
		if (next * PILE_OVER_NEXT <= count &&
		    (double)(count - next) >= PILE_DEVIATIONS * sqrt((double)(count + next)))
			return count;
	}
	return 0;
}

struct lag gaps_lag(const gap_list *gaps, size_t count, int64_t tick_ns)
{
	int64_t least_ns = gaps->items[MIN(gaps->count / CORRUPT_ONE_IN, count / 2)].ns;
	int64_t width_ns = gaps->items[count - 1].ns - least_ns;
	return (struct lag){
		.least_ns = least_ns,
		.usual_ns = gaps->items[count / 2].ns,
		.most_ns = least_ns + TAIL_OVER_PILE * width_ns + tick_ns,
	};
}
