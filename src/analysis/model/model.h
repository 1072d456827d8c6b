/* The causal model of the Mystery Machine (Chow and others, OSDI 2014): what waits for what,
 * learned from the timing of many requests.
 *
 *   family  the activities of one request that have the same parent; a log's request is one
 *   member  an activity in its family
 *   scope   all families whose parents are of one kind: relations are learned within it
 *   group   a scope's activities of one kind
 *   node    a group's first occurrence in a family, or its second, and so on
 *
 * In a log, a task's last event may wait for something too, though no segment starts there. So a
 * task ends with a member of no length, its finish, whose kinds follow those of the source.
 *
 * The model borrows its source. Once it is learned, any number of threads may read it. */
#pragma once

#include "analysis/model/bit_matrix.h"
#include "base/map.h"
#include "base/warnings.h"
#include "trace/execution.h"

#define MODEL_NONE UINT32_MAX
#define OCCURRENCES_MAX 16 /* nodes per group: the first fifteen, and the last */
#define SCOPE_NODES_MAX 1024
#define NODES_MAX 16384

struct member {
	int64_t start_ns, end_ns;
	int64_t latest_end_ns; /* of it and the members before it */
	uint64_t item;
	uint32_t activity;    /* for a finish, the task's last */
	uint32_t parent;      /* an activity, or ACTIVITY_NONE */
	uint32_t group, node; /* in its scope; MODEL_NONE if the model has no place for it */
	uint32_t previous;    /* in its family: the member before it in its task, or MODEL_NONE */
	uint32_t earlier;     /* and the one before it in its group */
	bool is_finish, is_detached;
	bool is_continued; /* its task goes on with another segment */
	bool is_last;      /* of its group */
	bool is_extra;     /* past the numbered occurrences: it borrows a node */
};

struct family {
	uint32_t first, count; /* members, in order of start */
	uint32_t scope;
	int64_t start_ns; /* the parent's, or the request's */
};

enum wait_basis {
	BASIS_SEEN,     /* the node's start moves with the group's end */
	BASIS_PRESUMED, /* it always follows, and nothing speaks against a wait */
	BASIS_LOCK,     /* they take turns */
};

/* The gaps from one member's end to the start of another that it held up. */
struct lag {
	int64_t least_ns, usual_ns, most_ns;
};

struct wait {
	uint32_t group;
	enum wait_basis basis;
	struct lag lag; /* unknown if it is presumed */
};

struct node {
	uint32_t group;
	VEC(struct wait) waits;
	int64_t own_work_ns; /* of the segment before it in its task, when that does not wait */
	bool is_pooled;      /* it starts when any sibling ends, as in a pool of workers */
};

struct model_group {
	uint32_t kind;
	uint32_t nodes[OCCURRENCES_MAX], node_count;
	uint32_t member_count, family_count; /* in the sample */
	int64_t median_ns;                   /* of its durations */
	double entropy;                      /* of the same; see gaps.h */
};

/* For each ordered pair: the families with both, and those in which the first precedes. */
struct tally {
	uint32_t *both, *before;
	size_t size;
};

/* A mutual exclusion or a pipeline. */
struct group_pair {
	uint32_t first, second;
	uint32_t support, violations;
	struct lag handover; /* of a lock */
};

struct scope {
	uint32_t parent_kind; /* MODEL_NONE at the top */
	VEC(struct model_group) groups;
	VEC(struct node) nodes;

	VEC(struct family) families; /* the sample */
	VEC(struct member) members;
	int64_t tick_ns;      /* the resolution of its times */
	int64_t tolerance_ns; /* by which two members may overlap and still be in order */
	bool is_concurrent;   /* some of its members overlap */

	struct tally node_tally, last_tally; /* of nodes, and of the groups' last members */
	struct bit_matrix order;             /* nodes: the first ends before the second starts */
	struct bit_matrix direct;            /* nodes: the second goes on from the first */
	struct bit_matrix pipelined;         /* groups */
	VEC(struct group_pair) exclusions, pipelines;
	bool is_search_cut; /* too many pairs might exclude each other to examine all */
};

/* Set the first three and zero the rest. */
struct causal_model {
	const struct execution_source *source;
	int64_t clock_error_ns;
	bool only_concurrent; /* learn nothing where siblings never overlap */

	bool has_tasks; /* the source is an event log */
	bool *is_stray; /* per kind: so rare in its task that disordered events explain it */
	VEC(struct scope) scopes;
	struct map scope_index, group_index;
	size_t node_count, sampled_count;
	size_t unplaced_count; /* activities for which the bounds on nodes left no room */
};

void model_learn(struct causal_model *model, struct warnings *warnings);
void model_free(struct causal_model *model);

/* The steps of learning, in order. */
void model_draw_sample(struct causal_model *model);
void scope_measure_durations(struct scope *scope);
void scope_learn_order(struct scope *scope);
void scope_learn_exclusions(const struct causal_model *model, struct scope *scope);
void scope_learn_pipelines(const struct causal_model *model, struct scope *scope);
void scope_learn_waits(const struct causal_model *model, struct scope *scope);
void scope_presume_joins(const struct causal_model *model, struct scope *scope);

/* How many counterexamples in `support` cases are put down to corrupt timestamps. */
uint32_t violations_allowed(uint32_t support);
/* Whether the first was seen to precede the second, and has no more counterexamples than that. */
bool tally_holds(const struct tally *tally, uint32_t first, uint32_t second);
/* The same of two groups: their first members, and their last. */
bool groups_are_ordered(const struct scope *scope, uint32_t first, uint32_t second);

static inline uint32_t tally_both(const struct tally *tally, uint32_t first, uint32_t second)
{
	return tally->both[first * tally->size + second];
}

static inline uint32_t tally_before(const struct tally *tally, uint32_t first, uint32_t second)
{
	return tally->before[first * tally->size + second];
}

/* NULL if it does not wait for that group. */
static inline const struct wait *node_wait_for(const struct node *node, uint32_t group)
{
	vec_for_each(wait, &node->waits) {
		if (wait->group == group)
			return wait;
	}
	return NULL;
}

/* NULL for a finish. */
static inline const struct activity_kind *group_kind(const struct causal_model *model,
                                                     const struct scope *scope, uint32_t group)
{
	uint32_t kind = scope->groups.items[group].kind;
	return kind < model->source->kind_count ? &model->source->kinds[kind] : NULL;
}

/* `a` comes first in the family. Clocks excuse a small overlap, but not half of either. */
static inline bool member_precedes(const struct scope *scope, const struct member *a,
                                   const struct member *b)
{
	int64_t overlap_ns = a->end_ns - b->start_ns;
	if (overlap_ns <= 0)
		return true;
	return overlap_ns <= scope->tolerance_ns && overlap_ns <= (a->end_ns - a->start_ns) / 2 &&
	       (b->is_finish || overlap_ns <= (b->end_ns - b->start_ns) / 2);
}

/* Whether `a` is among the members that `b` waits for, if it waits for their group at all. */
static inline bool member_is_due(const struct scope *scope, const struct member *a,
                                 const struct member *b)
{
	if (a->item && b->item && bit_matrix_has(&scope->pipelined, a->group, b->group))
		return a->item == b->item;
	return b->is_extra || bit_matrix_has(&scope->order, a->node, b->node);
}
