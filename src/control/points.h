/* The loop's table of a plane's points: what the engineer said of each, whether it is on, and how
 * often it is hit. A zeroed table is empty and ready. */
#pragma once

#include "config/config.h"
#include "control/plane.h"
#include "control/point_set.h"
#include "result/group.h"
#include "result/lineage.h"
#include "trace/naming.h"

struct point_state {
	struct point point;
	bool fixed;        /* on for every request: in the skeleton, or pinned */
	bool banned;       /* not to be turned on */
	bool is_ruled_out; /* banned by the configuration */
	bool on;
	bool was_hit;
	uint32_t original; /* the first point at the same line of source; perhaps itself */
	uint8_t sample_shift;
	double hits, seconds; /* while it was on, as if unsampled; both fade with time */
};

struct points {
	VEC(struct point_state) all;
	struct map index, by_source;     /* the latter has an entry for each original */
	point_set kernel, pinned_kernel; /* those that may be turned on, and that stay on */
	struct naming naming;
};

/* Takes in the points that are new in the plane's list. */
void points_extend(struct points *points, const struct point *list, size_t count,
                   const struct config *config);
/* Pins and bans them anew, by a configuration that has changed. */
void points_reconsider(struct points *points, const struct config *config);
void points_free(struct points *points);

/* All give POINT_NONE if there is none. An operation is found by its name, or else its template. */
uint32_t points_find_operation(struct points *points, struct frame frame);
uint32_t points_find_variable(const struct points *points, const struct symbol *service,
                              const struct symbol *name);
/* The point that records the span, or this attribute of it. */
uint32_t points_find_source(struct points *points, const struct span *span,
                            const struct attribute *attribute);

static inline bool point_is_switchable(const struct point_state *state)
{
	return !state->fixed && !state->banned;
}

/* Services that share code share its points, and each is counted once. */
size_t points_count(const struct points *points, const point_set *set);
bool points_any_switchable(const struct points *points); /* of those listed from the start */

static inline struct point_name point_name_of(const struct point *point)
{
	return (struct point_name){ point->service, point->name, point->kind == POINT_VARIABLE,
		                    point->kind == POINT_KERNEL };
}

/* Whether a point's records are seen by someone who has asked for the points in `view`. */
bool points_is_visible(const struct points *points, const point_set *view, uint32_t point);
/* The trace as that person sees it. */
struct trace points_project(struct points *points, const point_set *view, const struct trace *trace,
                            struct arena *arena);
