#include "node/native/stalls/overdue.h"

#include "base/clock.h"
#include "node/procfs.h"
#include "node/stall_finding.h"

void overdue_free(struct overdue *overdue)
{
	norms_free(&overdue->norms);
}

static bool is_answered(const struct trace *trace)
{
	for (const struct span *span = trace->spans; span < trace->spans + trace->span_count;
	     span++) {
		if (span_is_request(trace, span) && (span->flags & SPAN_UNFINISHED))
			return false;
	}
	return true;
}

static void note_answer(struct post *post)
{
	if (post->straggler)
		post->straggler->has_ended = true;
	post->straggler = NULL;
	post->is_answered = true;
}

void overdue_learn(struct overdue *overdue, const struct observation *observation)
{
	struct map traces = { 0 };
	for (size_t i = 0; i < observation->trace_count; i++) {
		struct trace_id id = observation->traces[i].spans[0].trace;
		map_set(&traces, id.high, id.low, i);
		norms_note_trace(&overdue->norms, &observation->traces[i]);
	}
	for (struct post *post = overdue->posts; post < overdue->posts + WIRE_RINGS; post++) {
		if (!stay_is_recorded(&post->stay))
			continue;
		uint32_t index = map_get(&traces, post->stay.trace.high, post->stay.trace.low);
		if (index != MAP_MISSING && is_answered(&observation->traces[index]))
			note_answer(post);
	}
	map_free(&traces);
}

/* A long request that was sampled out leaves no other trace of how long it took. */
static void end_stay(struct overdue *overdue, struct post *post)
{
	if (post->type.service && !post->is_answered && !stay_is_recorded(&post->stay))
		norms_note(&overdue->norms, post->type, post->seen_ns - post->since_ns);
	if (post->straggler)
		post->straggler->has_ended = true;
	*post = (struct post){ 0 };
}

static void name_straggler(struct post *post, straggler_list *stragglers)
{
	pid_t tid = procfs_find_thread(post->pid, post->own_tid);
	if (!tid)
		return;
	post->straggler = NEW(struct straggler, 1);
	*post->straggler = (struct straggler){
		.pid = post->pid,
		.tid = tid,
		.ring = post->ring,
		.stay = post->stay,
		.type = post->type,
		.group = stall_group_of(post->type),
		.sign = STALL_IN_REQUEST,
		.since_ns = post->since_ns,
	};
	vec_push(stragglers, post->straggler);
}

static void prolong_stay(struct overdue *overdue, struct post *post, struct frame type,
                         straggler_list *stragglers)
{
	post->type = type;
	post->seen_ns = monotonic_ns();
	if (!post->straggler &&
	    post->seen_ns - post->since_ns >= norms_patience_ns(&overdue->norms, type))
		name_straggler(post, stragglers);
	if (post->straggler)
		post->straggler->seen_ns = post->seen_ns;
}

static struct frame type_of(const struct crew *crew, const struct crew_member *member,
                            const struct stay *stay)
{
	return (struct frame){ member->service,
		               collector_point_name(crew->probes->collector, member->slot,
		                                    stay->origin.type) };
}

static void look_at_ring(struct overdue *overdue, const struct crew *crew,
                         const struct crew_member *member, size_t index, straggler_list *stragglers)
{
	const struct wire_ring *ring =
		&collector_region(crew->probes->collector)->shared->rings[index];
	struct post *post = &overdue->posts[index];
	struct post fresh = { ring, member->target->pid, (pid_t)wire_load(&ring->tid),
		              .since_ns = monotonic_ns() };
	if (!stay_read(member->target, ring, &fresh.stay))
		return;
	if (post->pid != fresh.pid || post->own_tid != fresh.own_tid ||
	    !stay_equals(&post->stay, &fresh.stay)) {
		end_stay(overdue, post);
		*post = fresh;
	} else if (stay_owes_answer(&post->stay) && !post->is_answered) {
		prolong_stay(overdue, post, type_of(crew, member, &post->stay), stragglers);
	}
}

void overdue_look(struct overdue *overdue, struct crew *crew, straggler_list *stragglers)
{
	const struct wire_region *shared = collector_region(crew->probes->collector)->shared;
	size_t ring_count = region_ring_count(shared);
	for (size_t index = 0; index < ring_count; index++) {
		struct post *post = &overdue->posts[index];
		const struct crew_member *member = crew_owner_of_ring(crew, index);
		/* A request that has died with its process never did end, so its straggler stands.
		 */
		if (post->type.service && !crew_find_living(crew, post->pid))
			*post = (struct post){ 0 };
		if (member)
			look_at_ring(overdue, crew, member, index, stragglers);
		else
			end_stay(overdue, post);
	}
}

const struct post *overdue_post_of(const struct overdue *overdue, pid_t pid, pid_t tid)
{
	pid_t own_tid = procfs_own_id(tid);
	for (const struct post *post = overdue->posts; post < overdue->posts + WIRE_RINGS; post++) {
		if (post->ring && post->pid == pid && post->own_tid == own_tid)
			return post;
	}
	return NULL;
}
