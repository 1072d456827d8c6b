/* The budget: how much may be recorded, and who gets it.
 *
 * The skeleton and pinned points are paid for first. Claims are then served in rank order, each at
 * the densest sampling that still fits. A point that two claims want is paid for once. */
#pragma once

#include <math.h>

#include "control/points.h"

struct budget {
	double cpu_share;   /* of the traced CPU time, or of one core if that is more */
	double bytes_per_s; /* either may be INFINITY */
};

#define BUDGET_DEFAULT ((struct budget){ .cpu_share = 0.01, .bytes_per_s = INFINITY })

/* What has been measured of costs. A zeroed meter is ready. */
struct meter {
	struct plane_usage usage;
	bool has_begun;
	int64_t start_ns, now_ns;
	double requests, cpu_seconds, seconds; /* these fade with time */
	double drop_pressure;                  /* doublings of caution, after records were lost */
};

/* Brings the meter, and the points' hit rates, up to date. */
void meter_read(struct meter *meter, struct points *points, const struct observation *observation);
/* Recording's share of the traced CPU time so far, or of one core if that is more. */
double meter_overhead(const struct meter *meter);
double meter_bytes_per_s(const struct meter *meter); /* of records, so far */

struct claim {
	const point_set *points;
	/* In and out: a claim that is granted keeps its rate while that is nearly right. */
	bool granted;
	uint8_t sample_shift;
};

typedef VEC(struct point_switch) switch_list;

/* Settles the claims, which are in rank order. Updates the points, and appends a switch for each
 * that changed. */
void budget_allot(struct budget budget, const struct meter *meter, struct points *points,
                  struct claim *const *claims, size_t claim_count, switch_list *switches);
