#include "analysis/model/schedule.h"

#define LOOK_BACK_MAX 256 /* members, where a search would otherwise be quadratic */

/* A member that the one being linked had to wait for, and may have been held up by. */
struct offer {
	uint32_t position;
	int64_t gap_ns;
	const struct wait *wait; /* NULL for the sibling that freed a worker */
};

/* The family being linked. Positions count from its first member. */
struct linker {
	struct schedule *schedule;
	const struct causal_model *model;
	const struct scope *scope; /* may be NULL */
	const struct member *members;
	struct family family;
	uint32_t parent; /* a member, or MODEL_NONE */
};

/* Inline, so that the step is built in place: this is the model's hottest code. */
static inline void add_step(struct schedule *schedule, struct schedule_step step, bool is_cause)
{
	uint32_t index = schedule->steps.count;
	struct moment *moments = schedule->moments.items;
	vec_reserve(&schedule->steps, index + 1);
	schedule->steps.items[index] = (struct schedule_step){
		.length_ns = step.length_ns,
		.from = step.from,
		.to = step.to,
		.owner = step.owner,
		.next = moments[step.from].first_step,
		.kind = step.kind,
	};
	schedule->steps.count++;
	moments[step.from].first_step = index;
	moments[step.to].waiting++;
	if (is_cause)
		moments[step.to].cause = index;
}

/* Between siblings, time is the parent's own. At the top it is a delay of `delayed`. */
static inline void add_lag(const struct linker *linker, uint32_t from, uint32_t to,
                           int64_t length_ns, uint32_t delayed, bool is_cause)
{
	bool is_top = linker->parent == MODEL_NONE;
	struct schedule_step step = {
		.length_ns = length_ns,
		.from = from,
		.to = to,
		.owner = is_top ? delayed : linker->parent,
		.kind = is_top ? STEP_DELAY : STEP_OWN,
	};
	add_step(linker->schedule, step, is_cause);
}

static void offer_group(const struct linker *linker, const struct member *b,
                        const struct wait *wait)
{
	struct schedule *schedule = linker->schedule;
	bool is_lock = wait->basis == BASIS_LOCK;
	size_t looks = b->is_extra || is_lock ? LOOK_BACK_MAX : SIZE_MAX;
	for (uint32_t i = schedule->latest_of_group.items[wait->group]; i != MODEL_NONE && looks--;
	     i = linker->members[i].earlier) {
		const struct member *a = &linker->members[i];
		if (i == b->previous || a->is_detached ||
		    !(is_lock || member_is_due(linker->scope, a, b)))
			continue;
		if (!member_precedes(linker->scope, a, b)) {
			schedule->is_broken |= linker->model->has_tasks &&
			                       wait->basis == BASIS_SEEN && !a->is_extra &&
			                       !b->is_extra;
			continue;
		}
		vec_push(&schedule->offers, (struct offer){ i, b->start_ns - a->end_ns, wait });
		if (b->is_extra || is_lock)
			return;
	}
}

static void offer_latest_sibling(const struct linker *linker, uint32_t position)
{
	const struct member *b = &linker->members[position];
	const struct member *latest = NULL;
	for (uint32_t i = position; i-- > position - MIN(position, LOOK_BACK_MAX);) {
		const struct member *a = &linker->members[i];
		if (latest && a->latest_end_ns <= latest->end_ns)
			break;
		if (!a->is_detached && a->end_ns <= b->start_ns &&
		    (!latest || a->end_ns > latest->end_ns))
			latest = a;
	}
	if (latest)
		vec_push(&linker->schedule->offers,
		         (struct offer){ latest - linker->members, b->start_ns - latest->end_ns,
		                         NULL });
}

/* Lower ranks are likelier to have held a member up; within one, lower excesses. */
enum offer_rank {
	RANK_FREED_WORKER,
	RANK_IN_REACH,
	RANK_BEYOND_REACH,
	RANK_PRESUMED,
	RANK_NEVER,
};

static enum offer_rank rank_of(const struct offer *offer)
{
	if (!offer->wait)
		return RANK_FREED_WORKER;
	if (offer->wait->basis == BASIS_PRESUMED)
		return RANK_PRESUMED;
	if (offer->gap_ns <= offer->wait->lag.most_ns)
		return RANK_IN_REACH;
	return offer->wait->basis == BASIS_LOCK ? RANK_NEVER : RANK_BEYOND_REACH;
}

/* A member that follows in its task needs no other cause, and so takes only a plain one. */
static const struct offer *find_cause(const struct schedule *schedule, bool follows_in_task)
{
	const struct offer *cause = NULL;
	enum offer_rank best_rank = RANK_NEVER;
	int64_t best_excess_ns = 0;
	vec_for_each(offer, &schedule->offers) {
		enum offer_rank rank = rank_of(offer);
		int64_t excess_ns = offer->gap_ns - (offer->wait ? offer->wait->lag.least_ns : 0);
		/* A lag's tail is still likelier than what has never been seen to matter. */
		if (!follows_in_task && rank == RANK_BEYOND_REACH)
			rank = RANK_IN_REACH;
		if (rank == RANK_NEVER || (follows_in_task && rank != RANK_IN_REACH))
			continue;
		if (rank < best_rank || (rank == best_rank && excess_ns < best_excess_ns)) {
			cause = offer;
			best_rank = rank;
			best_excess_ns = excess_ns;
		}
	}
	return cause;
}

/* What did not hold the member up would have taken its usual lag, or else that of the cause. */
static int64_t lag_ns(const struct offer *offer, const struct offer *cause)
{
	if (offer == cause)
		return offer->gap_ns;
	bool is_known =
		offer->wait && offer->wait->basis != BASIS_PRESUMED && (!cause || cause->wait);
	if (is_known)
		return MIN(offer->gap_ns, offer->wait->lag.usual_ns);
	return MIN(offer->gap_ns, cause ? cause->gap_ns : 0);
}

/* A task waits within the segment before: that one's work was only part of its length. */
static void shorten_work(const struct linker *linker, uint32_t member, int64_t work_ns)
{
	struct schedule *schedule = linker->schedule;
	uint32_t work = schedule->moments.items[moment_of_end(member)].cause;
	struct schedule_step *step = &schedule->steps.items[work];
	step->length_ns = MIN(step->length_ns, work_ns);
}

static void link_start(const struct linker *linker, uint32_t position)
{
	struct schedule *schedule = linker->schedule;
	const struct member *member = &linker->members[position];
	bool is_placed = linker->scope && member->node != MODEL_NONE;
	const struct node *node = is_placed ? &linker->scope->nodes.items[member->node] : NULL;
	bool follows_in_task = member->previous != MODEL_NONE;
	schedule->offers.count = 0;
	bool may_wait = node && (schedule->waits_within_tasks || !follows_in_task);
	for (size_t i = 0; may_wait && i < node->waits.count; i++)
		offer_group(linker, member, &node->waits.items[i]);
	if (!follows_in_task && (!node || node->is_pooled))
		offer_latest_sibling(linker, position);
	const struct offer *cause = find_cause(schedule, follows_in_task);

	uint32_t first = linker->family.first;
	uint32_t start = moment_of_start(first + position);
	uint32_t delayed = first + (follows_in_task ? member->previous : position);
	uint32_t target = follows_in_task ? moment_of_end(delayed) : start;
	if (follows_in_task) {
		add_lag(linker, target, start, 0, MODEL_NONE, true);
		if (cause && node)
			shorten_work(linker, delayed, node->own_work_ns);
	} else if (!cause) {
		uint32_t origin = linker->parent == MODEL_NONE ? MOMENT_FIRST
		                                               : moment_of_start(linker->parent);
		add_lag(linker, origin, start, member->start_ns - linker->family.start_ns, delayed,
		        true);
	}
	vec_for_each(offer, &schedule->offers)
		add_lag(linker, moment_of_end(first + offer->position), target,
		        lag_ns(offer, cause), delayed, offer == cause);
}

/* The parent ends as long after the last child that it waits for as it did in the request. */
static void link_end(const struct linker *linker)
{
	const struct layout *layout = &linker->schedule->layout;
	const struct member *last = NULL;
	for (const struct member *a = linker->members; a < linker->members + linker->family.count;
	     a++) {
		if (!a->is_detached && !a->is_finish && (!last || a->end_ns >= last->end_ns))
			last = a;
	}
	bool is_top = linker->parent == MODEL_NONE;
	uint32_t end = is_top ? MOMENT_LAST : moment_of_end(linker->parent);
	int64_t end_ns = is_top ? layout->end_ns : layout->members.items[linker->parent].end_ns;
	for (uint32_t i = 0; last && i < linker->family.count; i++) {
		const struct member *member = &linker->members[i];
		bool is_implied = member->is_continued && member != last;
		if (!member->is_detached && !member->is_finish && !is_implied)
			add_lag(linker, moment_of_end(linker->family.first + i), end,
			        end_ns - last->end_ns, MODEL_NONE, member == last);
	}
}

static void link_family(struct schedule *schedule, const struct causal_model *model,
                        struct family family)
{
	const struct member *members = &schedule->layout.members.items[family.first];
	struct linker linker = {
		.schedule = schedule,
		.model = model,
		.scope = family.scope == MODEL_NONE ? NULL : &model->scopes.items[family.scope],
		.members = members,
		.family = family,
		.parent = members[0].parent == ACTIVITY_NONE
		                  ? MODEL_NONE
		                  : schedule->member_of.items[members[0].parent],
	};
	vec_reserve(&schedule->latest_of_group, SCOPE_NODES_MAX);
	if (linker.scope)
		memset(schedule->latest_of_group.items, 0xff,
		       linker.scope->groups.count * sizeof(uint32_t));
	for (uint32_t i = 0; i < family.count; i++) {
		link_start(&linker, i);
		if (members[i].group != MODEL_NONE)
			schedule->latest_of_group.items[members[i].group] = i;
	}
	link_end(&linker);
}

static void add_work(struct schedule *schedule)
{
	const struct layout *layout = &schedule->layout;
	vec_reserve(&schedule->member_of, layout->execution.activities.count);
	uint32_t *has_children = memset(schedule->member_of.items, 0,
	                                layout->execution.activities.count * sizeof(uint32_t));
	vec_for_each(member, &layout->members) {
		if (member->parent != ACTIVITY_NONE && !member->is_detached)
			has_children[member->parent] = true;
	}
	for (uint32_t i = 0; i < layout->members.count; i++) {
		const struct member *member = &layout->members.items[i];
		struct schedule_step step = {
			.length_ns = member->end_ns - member->start_ns,
			.from = moment_of_start(i),
			.to = moment_of_end(i),
			.owner = member->is_finish ? MODEL_NONE : i,
			.kind = STEP_WORK,
		};
		if (member->is_finish || !has_children[member->activity])
			add_step(schedule, step, true);
	}
	for (uint32_t i = 0; i < layout->members.count; i++) {
		if (!layout->members.items[i].is_finish)
			schedule->member_of.items[layout->members.items[i].activity] = i;
	}
}

/* Kahn's algorithm. It leaves out a cycle, and all that follows it. */
static void put_in_order(struct schedule *schedule)
{
	vec_reserve(&schedule->order, schedule->moments.count);
	uint32_t *order = schedule->order.items;
	size_t count = 0;
	order[count++] = MOMENT_FIRST;
	for (size_t i = 0; i < count; i++) {
		schedule_for_each_step(step, schedule, order[i]) {
			if (!--schedule->moments.items[step->to].waiting)
				order[count++] = step->to;
		}
	}
	schedule->order.count = count;
}

static bool link_all(struct schedule *schedule, const struct causal_model *model,
                     bool waits_within_tasks)
{
	schedule->waits_within_tasks = waits_within_tasks;
	schedule->is_broken = false;
	schedule->steps.count = 0;
	schedule->moments.count = moment_of_start(schedule->layout.members.count);
	vec_reserve(&schedule->moments, schedule->moments.count);
	vec_for_each(moment, &schedule->moments)
		*moment = (struct moment){ .first_step = MODEL_NONE, .cause = MODEL_NONE };
	add_work(schedule);
	vec_for_each(family, &schedule->layout.families)
		link_family(schedule, model, *family);
	put_in_order(schedule);
	return schedule->order.count == schedule->moments.count;
}

bool schedule_make(struct schedule *schedule, const struct causal_model *model, size_t request)
{
	struct layout *layout = &schedule->layout;
	model->source->get(model->source->context, request, &layout->execution);
	layout_make(layout, model);
	if (layout->is_corrupt || !layout->members.count)
		return false;
	/* Segments that end at one time can seem to wait for each other. Nothing else is cyclic. */
	return link_all(schedule, model, true) || link_all(schedule, model, false);
}

void schedule_free(struct schedule *schedule)
{
	layout_free(&schedule->layout);
	vec_free(&schedule->moments);
	vec_free(&schedule->steps);
	vec_free(&schedule->order);
	vec_free(&schedule->offers);
	vec_free(&schedule->member_of);
	vec_free(&schedule->latest_of_group);
}
