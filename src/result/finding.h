/* A finding: what every analysis concludes. It holds only numbers, bounded arrays and symbols, so
 * it can be copied freely and outlives the traces that it came from. */
#pragma once

#include "base/units.h"
#include "result/anomaly.h"
#include "result/group.h"
#include "result/regression.h"
#include "result/stall.h"
#include "result/wait_summary.h"

#define FINDING_STACK_MAX 48
#define FINDING_STACK_HEAD 8 /* the outermost frames, which a longer stack keeps */
#define FINDING_VARIABLES_MAX 4
#define FINDING_BINS_MAX 5
#define FINDING_COMPANIONS_MAX 4
#define FINDING_EXAMPLES_MAX 3
#define FINDING_OTHER_GROUPS_MAX 4

/* The span of a request's wait for its thread, which serves others meanwhile. */
#define OTHER_REQUESTS_NAME "(other requests)"
/* And of a time in which no thread is seen to work for it. */
#define SET_ASIDE_NAME "(set aside)"

enum finding_kind {
	FINDING_VARIANCE,   /* requests that should be alike are not */
	FINDING_SLOW,       /* a group is consistently slow */
	FINDING_ANOMALY,    /* a few flows are unlike their peers */
	FINDING_STALL,      /* threads are stuck, or were for longer than a threshold */
	FINDING_REGRESSION, /* one set of requests is slower than another */
};

enum variable_source {
	VARIABLE_ATTRIBUTE,
	VARIABLE_PROCESS, /* the host, or another attribute of the process */
	VARIABLE_REPEATS,
	VARIABLE_CONCURRENCY,
	VARIABLE_METRIC, /* it shows how the time passed, and not why */
};

struct variable {
	const struct symbol *name;
	enum variable_source source;
	struct frame owner; /* the operation that has it */
	double correlation; /* with the request's latency */
	double explained;   /* of the variance of the time at the finding's place */
	double p_value;     /* corrected for the number of variables tried */
};

/* The requests that have certain values of the finding's first variable. */
struct bin {
	char label[96];
	uint64_t count;
	double mean_ns, cov;
	bool is_consistently_slow; /* beside the other bins */
	bool is_unrecorded;        /* its requests lack the span that has the variable */
};

/* A place whose time rises and falls with the finding's. */
struct companion {
	struct place place;
	double share; /* its own */
	double correlation;
	double covariance_share; /* 2 Cov(this, the finding's place) / Var(latency) */
};

struct example {
	struct id_text trace;
	double latency_ns, place_ns;
};

struct finding {
	enum finding_kind kind;
	const struct symbol *group;
	const struct symbol *subgroup; /* where it shows only within a part of the group; or NULL */
	struct latency_summary latency;

	struct frame blamed;
	struct place place;
	/* The children between which an operation spends the time; NULL names at its own ends. */
	struct frame after, before;
	const struct symbol *within; /* the callee, if it is inlined, hot or a library's */
	bool has_children;
	bool is_native;            /* in a program that nobody instrumented */
	bool is_function;          /* and no span that somebody wrote */
	bool is_call;              /* to a process that is not traced */
	const struct symbol *file; /* may be NULL */
	uint32_t line;
	struct frame stack[FINDING_STACK_MAX]; /* outermost first; a longer one loses its middle */
	size_t stack_count, stack_omitted;

	double share;      /* of the group's variance; for a slow group, of its mean */
	double tail_share; /* of the gap between the slowest 5% and the rest */
	double impact_ns;  /* per request */
	double stake_ns;   /* per request of the whole system, over all its groups: the rank */
	double calls;      /* spans of the operation on the critical path, per request */
	double usual_ns, tail_ns; /* the place's mean time in the rest, and in the slowest 5% */
	double rarity;            /* one request in about this many shows it */
	/* The variance is here, but nothing yet sets it apart from ordinary noise. The loop follows
	 * such a lead; reports leave it out. */
	bool tentative;

	struct variable variables[FINDING_VARIABLES_MAX];
	struct bin bins[FINDING_BINS_MAX];
	struct companion companions[FINDING_COMPANIONS_MAX];
	struct example examples[FINDING_EXAMPLES_MAX];
	const struct symbol *other_groups[FINDING_OTHER_GROUPS_MAX];
	size_t variable_count, bin_count, companion_count, example_count, other_group_count;

	/* For an anomaly, where `tail_ns` is the flow's time and `usual_ns` its neighbour's. */
	struct anomaly anomaly;
	/* For a stall, whose `group` may be NULL. `impact_ns` is how long it has lasted, or did
	 * on average, and `usual_ns` the slowest request that did end. */
	struct stall stall;
	/* For a regression, whose `latency` is the slower side's and `share` is of the gap. */
	struct regression regression;

	struct wait_summary wait;
	bool is_spread; /* over many calls beneath the place, none of which stands out */

	/* Set by the loop. */
	bool waits_for_others;      /* a link to a server that has slow requests of its own */
	bool unfinished;            /* points beneath it have not been tried */
	int64_t began_ns, ended_ns; /* when it was noticed, and seen to be over; or 0 */
};

const char *finding_kind_name(enum finding_kind kind);

/* The same for the same cause, in any group and any run. */
uint32_t finding_id(const struct finding *finding);
struct short_text finding_id_text(uint32_t id);
bool finding_passes(const struct finding *finding, struct frame frame); /* on its stack */

/* Whether a variable tells why it is slow, as a metric does not. */
bool finding_is_explained(const struct finding *finding);
bool finding_is_symptom(const struct finding *finding); /* of other requests' slowness */

void finding_set_stack(struct finding *finding, const struct frame *innermost_first, size_t count);
/* Appends an operation of the blamed service to its stack. */
void finding_push_frame(struct finding *finding, const struct symbol *name);
void finding_add_other_group(struct finding *finding, const struct symbol *group);
/* Takes the file and line from the span's attributes, if it has them. */
void finding_set_source(struct finding *finding, const struct span *span);
