/* Divisive clustering at the valleys of each dimension's density.
 *
 * All observations start as one cluster. It is cut in two where some dimension has a valley between
 * two modes, and so on with the parts, until no valley is left. That needs no distance between
 * dimensions, so their units do not matter and those that are only noise do no harm. Values are
 * binned in equal ratios. It is deterministic, and linear in observations and dimensions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLUSTERS_MAX 8

struct dimension {
	double *values;      /* NAN where it was not measured */
	double resolution;   /* the least difference that matters; above 0 */
	double step;         /* what the values were rounded to; or 0 */
	bool is_last_resort; /* cut only where no other dimension can be */
};

struct clustering {
	const struct dimension *dimensions;
	size_t dimension_count, count;
	/* Of equally clear cuts, that which moves the response's mean most comes first. If
	 * `shift_min` is above 0, a cut must move it by that much, and beyond chance. */
	const double *response;
	double shift_min;
};

/* Gives each observation its cluster's number, and returns how many there are. */
size_t clustering_label(const struct clustering *clustering, uint8_t *labels);
