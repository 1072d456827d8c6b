/* Statistics of gaps: the times from one activity's end to another's start, over many requests.
 * Where the second waits for the first, they pile up just above the least that a handover takes. */
#pragma once

#include "analysis/model/model.h"

#define GAP_NONE INT64_MAX

struct gap {
	int64_t ns;
	uint32_t row;
};

/* The functions below want it sorted. `tick_ns` is the resolution of the clocks. */
typedef VEC(struct gap) gap_list;

/* Replaces the list by the values that are not GAP_NONE, each with its index, sorted. */
void gaps_collect(gap_list *gaps, const int64_t *values, size_t count);
void gaps_sort(gap_list *gaps);

/* How widely they are spread, as their entropy in nats: one less is about a third as wide. Unlike a
 * variance, it rewards a pile and hardly notices an outlier. After Vasicek, from spacings. */
double gaps_entropy(const gap_list *gaps, int64_t tick_ns);
/* How far two entropies of `count` gaps may differ by chance. */
double entropy_noise(size_t count);

/* The least, but for a few that may be corrupt. There must be one. */
int64_t gaps_floor(const gap_list *gaps);

/* How many of the smallest form a pile above `floor_ns`: a stretch that holds four times as many as
 * the next one as wide, beyond chance. 0 if there is none. */
size_t gaps_pile(const gap_list *gaps, int64_t floor_ns, int64_t tick_ns);

/* The lag that a pile of the first `count` stands for. */
struct lag gaps_lag(const gap_list *gaps, size_t count, int64_t tick_ns);
