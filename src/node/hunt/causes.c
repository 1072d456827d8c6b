#include "node/hunt/causes.h"

#include "node/hunt/blame.h"

#define CAUSES_MAX 100
#define KINSHIP_MIN (1.0 / 3)

void stall_causes_free(struct stall_causes *causes)
{
	vec_for_each(each, &causes->all) {
		episode_free((*each)->model);
		hunt_tally_free(&(*each)->stalls);
		hunt_tally_free(&(*each)->victims);
		free(*each);
	}
	vec_free(&causes->all);
}

static struct finding begin_finding(const struct stall_causes *causes, enum stall_sign sign,
                                    struct frame request)
{
	struct finding finding = {
		.kind = FINDING_STALL,
		.blamed = { request.service, request.name ?: SYMBOL(OUTSIDE_NAME) },
		.stall = { sign, .threshold_ns = causes->threshold_ns },
	};
	if (request.name)
		finding_push_frame(&finding, request.name);
	return finding;
}

static void end_finding(struct finding *finding, uint64_t context)
{
	if (!finding->stack_count)
		finding_push_frame(finding, finding->blamed.name);
	finding->place.operation = finding->blamed;
	finding->stall.distinction =
		hash_pair(hash_pair(finding->stall.sign, finding->wait.kind), context);
}

static struct finding describe(const struct stall_causes *causes, const struct spell *spell)
{
	enum stall_sign sign = spell->request.type ? STALL_SLOW_REQUEST : STALL_OUTSIDE_REQUEST;
	struct finding finding =
		begin_finding(causes, spell->is_shared ? STALL_LONG_TURN : sign,
	                      (struct frame){ spell->thread.service, spell->request.type });
	finding.wait = spell_wait(spell, causes->threshold_ns);
	uint64_t context = blame_function(spell, &finding);
	end_finding(&finding, context);
	return finding;
}

static bool is_ignored(const struct stall_causes *causes, const struct finding *finding)
{
	for (size_t i = 0; i < finding->stack_count; i++) {
		struct frame frame = finding->stack[i];
		if (patterns_name_point(&causes->config->ignored, frame.service, frame.name))
			return true;
	}
	return false;
}

/* Where a thread was when it lost its processor is chance. So is whether a function or its busiest
 * callee had most of the few samples. */
static bool is_akin(const struct stall_cause *cause, const struct finding *finding,
                    const struct spell *spell)
{
	const struct finding *known = &cause->finding;
	if (!spell || !cause->model || known->blamed.service != finding->blamed.service ||
	    known->stall.sign != finding->stall.sign || known->wait.kind != finding->wait.kind)
		return false;
	if (known->wait.kind == WAIT_RUNQUEUE || known->wait.kind == WAIT_THROTTLED)
		return true;
	return known->blamed.name != finding->blamed.name &&
	       blame_share(spell, known->blamed.name) >= KINSHIP_MIN &&
	       blame_share(&cause->model->spell, finding->blamed.name) >= KINSHIP_MIN;
}

/* NULL if it is ignored, or one too many. */
static struct stall_cause *cause_of(struct stall_causes *causes, const struct finding *finding,
                                    const struct spell *spell)
{
	if (is_ignored(causes, finding))
		return NULL;
	struct stall_cause *akin = NULL;
	vec_for_each(each, &causes->all) {
		if (finding_id(&(*each)->finding) == finding_id(finding))
			return *each;
		if (!akin && is_akin(*each, finding, spell))
			akin = *each;
	}
	if (akin)
		return akin;
	if (causes->all.count == CAUSES_MAX) {
		causes->left_out++;
		return NULL;
	}
	struct stall_cause *fresh = NEW(struct stall_cause, 1);
	fresh->finding = *finding;
	vec_for_each(each, &causes->all) {
		if (frame_equals((*each)->finding.blamed, finding->blamed))
			(*each)->has_namesake = fresh->has_namesake = true;
	}
	vec_push(&causes->all, fresh);
	return fresh;
}

static void note_awaited(struct finding *finding, const struct episode *awaited)
{
	struct blocker *blocker = &finding->wait.blocker;
	finding->waits_for_others = true;
	if (!blocker->name)
		return;
	blocker->request = awaited->spell.request.type;
	blocker->operation = awaited->cause->finding.blamed.name;
	blocker->trace = awaited->trace;
}

static struct lead_up lead_up_to(const struct spell *spell)
{
	struct lead_up lead_up = spell->lead_up;
	while (lead_up.count && lead_up.events[lead_up.count - 1].time_ns >= spell->start_ns)
		lead_up.count--;
	return lead_up;
}

void stall_causes_add_stall(struct stall_causes *causes, struct episode *episode,
                            const struct episode *awaited)
{
	struct spell *spell = &episode->spell;
	spell->lead_up = lead_up_to(spell);
	struct finding finding = describe(causes, spell);
	if (awaited)
		note_awaited(&finding, awaited);
	struct stall_cause *cause = episode->cause = cause_of(causes, &finding, spell);
	if (!cause)
		return;
	if (!cause->model || finding.stall.sample_count > cause->finding.stall.sample_count) {
		episode_free(cause->model);
		cause->model = episode_new(spell);
		cause->finding = finding;
	}

	struct occurrence occurrence = { spell->thread,   spell->request.type, spell->start_ns,
		                         spell_ns(spell), spell->is_cut_off,   spell->lead_up };
	struct portrait *portrait = hunt_tally_add(&cause->stalls, &occurrence);
	if (!portrait)
		return;
	*portrait = portrait_of_spell(spell);
	episode->trace = trace_text(&portrait->trace);
}

static void count_late(struct hunt_tally *tally, const struct late_request *late,
                       const struct episode *culprit)
{
	struct occurrence occurrence = { late->thread, late->request.type, late->arrived_ns,
		                         .length_ns = late->answered_ns - late->arrived_ns };
	struct portrait *portrait = hunt_tally_add(tally, &occurrence);
	if (portrait)
		*portrait = portrait_of_late_request(late, culprit);
}

void stall_causes_add_victim(const struct late_request *late, const struct episode *culprit)
{
	struct stall_cause *cause = culprit->cause;
	if (!cause)
		return;
	cause->behind_ns += spell_overlap_ns(&culprit->spell, late->arrived_ns, late->answered_ns);
	count_late(&cause->victims, late, culprit);
}

void stall_causes_add_stray(struct stall_causes *causes, const struct late_request *late)
{
	bool has_queued = late->read_ns - late->arrived_ns > late->answered_ns - late->read_ns;
	struct finding finding =
		begin_finding(causes, has_queued ? STALL_IN_QUEUE : STALL_SET_ASIDE,
	                      (struct frame){ late->thread.service, late->request.type });
	finding.waits_for_others = true;
	finding.is_call = !has_queued && late->callee;
	if (finding.is_call)
		finding.wait = (struct wait_summary){ WAIT_NETWORK, .shares[WAIT_NETWORK] = 1 };
	if (has_queued || finding.is_call) {
		finding.blamed.name = has_queued ? SYMBOL(SOCKET_QUEUE_NAME) : late->callee;
		finding_push_frame(&finding, finding.blamed.name);
	}
	end_finding(&finding, 0);
	struct stall_cause *cause = cause_of(causes, &finding, NULL);
	if (cause)
		count_late(&cause->stalls, late, NULL);
}

struct finding cause_finding(const struct stall_cause *cause)
{
	struct finding finding = cause->finding;
	finding.stall.has_namesake = cause->has_namesake;
	hunt_tally_describe(&cause->stalls, &finding);
	if (!cause->model && cause->stalls.types.count)
		finding.stack[0].name = cause->stalls.types.items[0].type;
	return finding;
}

struct finding cause_victims_finding(const struct stall_cause *cause)
{
	struct finding finding = cause->finding;
	finding.stall.has_namesake = cause->has_namesake;
	hunt_tally_describe(&cause->victims, &finding);
	finding.stall.behind = finding.stall.sign;
	finding.stall.sign = STALL_QUEUED_BEHIND;
	finding.stall.distinction++;
	finding.waits_for_others = true;

	const struct occurrence *culprit = &cause->stalls.longest;
	finding.wait.blocker = (struct blocker){
		.name = culprit->thread.name ?: culprit->thread.service,
		.pid = culprit->thread.pid,
		.tid = culprit->thread.tid,
		.trace = cause_finding(cause).examples[0].trace,
		.request = culprit->type,
		.operation = finding.is_function ? finding.blamed.name : NULL,
		.wait = finding.wait.kind,
		.share = (double)cause->behind_ns / (double)cause->victims.total_ns,
	};
	return finding;
}
