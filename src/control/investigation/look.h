/* A look: steps 1 to 4 of a cycle. It diagnoses an investigation's usable requests, each seen as if
 * only the points in one view had been on. */
#pragma once

#include "control/investigation/investigation.h"

struct look_options {
	const point_set *view; /* NULL for the investigation's own; else a part of that */
	int64_t since_ns;      /* to narrow the usable requests */
	size_t latest;         /* only so many; 0 for all */
	bool with_others;      /* lets requests of other types count towards concurrency */
};

typedef VEC(struct trace) trace_list;

struct look {
	size_t count;
	struct latency_summary latency;
	bool exhausted;       /* waiting would bring no more requests than it had */
	struct report report; /* its findings include the tentative */
	trace_list requests;  /* in order of start */
	struct arena arena;
};

struct look look_at(struct scene *scene, const struct investigation *investigation,
                    struct look_options options);
void look_free(struct look *look);

/* Appends the usable requests, as seen through the view. */
void look_collect(struct scene *scene, const struct investigation *investigation,
                  struct look_options options, trace_list *out, struct arena *arena);

/* What a problem of this kind raises: the latency's deviation, or its mean. */
double look_level_ns(const struct look *look, enum finding_kind kind);
/* The finding's slowest example; NULL if it is not from this look. */
const struct trace *look_example(const struct look *look, const struct finding *finding);
