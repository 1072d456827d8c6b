/* Lineage: each decision of the loop, with its evidence, outcome and a request that shows it. */
#pragma once

#include "base/vec.h"
#include "trace/trace.h"

#define LINEAGE_STEPS_MAX 1000

enum step_action {
	STEP_LAYER,    /* turned on the kernel's points alone, to learn what is waited for */
	STEP_SURVEY,   /* recorded a few requests in full, to learn what calls what */
	STEP_EXPLORE,  /* sampled stacks or read code, to find functions to look at */
	STEP_NARROW,   /* turned on points to look closer */
	STEP_DEFER,    /* the budget has no room for the points that are wanted */
	STEP_THROTTLE, /* sampled more thinly, to stay within the budget */
	STEP_CONCLUDE, /* nothing more to turn on: the finding stands */
	STEP_DISMISS,  /* the lead was ordinary noise */
	STEP_END,      /* the problem is over */
};

struct point_name {
	const struct symbol *service, *name;
	bool is_variable, is_kernel;
};

typedef VEC(struct point_name) point_name_list;

/* A step owns its texts, lists and trace. */
struct step {
	uint32_t cycle;
	int64_t time_ns;
	enum step_action action;
	const struct symbol *group; /* NULL if it concerns all */
	char *evidence;
	char *outcome; /* what its points showed; NULL until that is known */
	point_name_list enabled, disabled;
	uint8_t sample_shift;
	struct trace *slow_request; /* as seen with the points on at the time; may be NULL */
};

/* A zeroed one is empty and ready. */
struct lineage {
	VEC(struct step) steps;
	size_t forgotten; /* the oldest steps, dropped to keep within LINEAGE_STEPS_MAX */
};

const char *step_action_name(enum step_action action);

/* Takes over the step. Returns its number, which stays the same as older steps are forgotten. */
size_t lineage_add(struct lineage *lineage, struct step step);
void lineage_forget(struct lineage *lineage, size_t count);              /* the oldest so many */
struct step *lineage_find(const struct lineage *lineage, size_t number); /* NULL if there is none */
struct lineage lineage_copy(const struct lineage *lineage);
void lineage_free(struct lineage *lineage);
