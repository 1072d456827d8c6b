/* The loop's work on one request type.
 *
 * An investigation watches its type until a lead shows, searches for the cause, and then holds the
 * few points that show it until the problem is over. It follows one lead at a time, and judges only
 * requests that began after the points in its view were on. */
#pragma once

#include "control/budget.h"
#include "control/investigation/window.h"
#include "control/search/strategy.h"
#include "control/totals.h"

/* What all investigations share. */
struct scene {
	const struct config *config;
	const struct strategy *strategy;
	struct points points;
	struct totals totals;
	VEC(struct investigation *) investigations;
	int64_t start_ns, now_ns, settled_ns, period_ns; /* see struct observation */
	int64_t reconsidered_ns; /* earlier requests may lack points that the configuration names */
	bool at_end, can_explore;
	/* The kernel's points are sampled by time, so all searches share one claim for them. */
	point_set kernel_wanted;
	struct claim kernel_claim;
	bool was_kernel_sampled; /* the budget has kept them off for part of the time */
	point_set callers;       /* whose code is to be read */

	uint32_t cycles;
	uint64_t surveyed_requests;
	struct lineage lineage;
	finding_list past; /* of problems that are over */
	struct warnings warnings;
};

enum phase {
	PHASE_WATCHING,
	PHASE_LAYERING,   /* only the kernel's points are on, to learn what the lead waits for */
	PHASE_SURVEYING,  /* all points are on for a few requests, to learn what calls what */
	PHASE_EXPLORING,  /* the plane looks for points beneath the lead */
	PHASE_NARROWING,  /* points beneath the lead are on */
	PHASE_EXPLAINING, /* nothing lies beneath the lead, and its variables are on */
};

struct search {
	struct finding opening, lead;
	point_set points, tried;
	unsigned backtracks; /* descents that turned on nothing untried */
	unsigned sidesteps;  /* moves from the bottom of one place to another place */
	size_t patience;     /* requests in which the lead should show */
	size_t surveyed, surveyed_slow;
	bool is_thorough;        /* its surveys take all of that patience */
	int64_t kernel_since_ns; /* when it asked for the kernel's points */

	/* See exploration.h. */
	point_set found, sighted;
	struct map explored, sightings_by_point;
	size_t surveyed_found; /* how many of `found` a survey has had */
	size_t sighting_count;
	uint32_t caller; /* whose code is being read; POINT_NONE while stacks are sampled */
	bool has_read_code;
	int64_t explored_ns;

	/* The deepest lead that was not tentative, to fall back on. */
	struct finding anchor;
	point_set anchor_points;
	bool has_anchor;
	bool confirmed; /* it has shown in other requests than those that opened the search */
};

/* A finding that stands. */
struct held {
	struct finding finding;
	point_set points;
	bool hides_points; /* its place's time now includes that of calls that are off again */
	bool stops_short;  /* of what lies beneath its place, so it is searched again */
	size_t patience;
	double level_ns;  /* see look_level_ns() */
	int64_t shown_ns; /* it showed in the requests up to here */
};

/* What a hunt has sampled before any search asked. */
struct early_sighting {
	point_set points;
	int64_t latency_ns; /* of its request */
};

struct investigation {
	const struct symbol *type;
	bool is_inner; /* its requests are parts of others: see loop.c */
	struct window window;
	struct context_tree tree;
	uint64_t request_count;
	double weight;
	int64_t first_ns, latest_ns; /* of its requests' starts */

	enum phase phase;
	struct search search;
	VEC(struct early_sighting) early_sightings; /* the latest */
	VEC(struct held) held;
	VEC(struct rest) rests;
	struct latency_summary calm; /* when nothing was wrong; no count if that was never so */
	unsigned recurrences;
	int64_t over_ns; /* requests before this belong to a problem that is over */
	bool retired;    /* it has seen all of a recording, which is now replayed for others */

	point_set view;   /* held, and on for the search */
	point_set wanted; /* the view, or all during a survey; but for the kernel's */
	struct claim claim;
	bool switching;   /* since_ns is not known until the plane has made the switches */
	int64_t since_ns; /* from when requests were recorded with the wanted points */
	size_t step;      /* the number of its latest step, plus one */

	size_t arrived, looked_at; /* requests since the last look, and in it */
	size_t arrived_since_whole;
	int64_t look_ns;
};

struct investigation *investigation_new(const struct symbol *type);
void investigation_free(struct investigation *investigation);

void investigation_add(struct scene *scene, struct investigation *investigation,
                       const struct trace *trace);
/* Looks at the requests if enough are new, and acts on what they show. */
void investigation_advance(struct scene *scene, struct investigation *investigation);
/* The time per request that it is after: its rank for the budget. */
double investigation_stake_ns(const struct investigation *investigation);
/* Adds what stands, and what an unfinished search has found so far. */
void investigation_report(struct scene *scene, struct investigation *investigation,
                          finding_list *findings);
