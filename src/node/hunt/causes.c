#include "node/hunt/causes.h"

#include "node/hunt/kinship.h"
#include "node/stall_finding.h"

#define CAUSES_MAX 100
#define FEW_SAMPLES 8 /* such a stall's are pooled with those of its kin */
#define POOLED_SAMPLES_MAX 32

static void free_cause(struct stall_cause *cause)
{
	episode_free(cause->model);
	hunt_tally_free(&cause->stalls);
	hunt_tally_free(&cause->victims);
	free(cause);
}

void stall_causes_free(struct stall_causes *causes)
{
	vec_for_each(each, &causes->all)
		free_cause(*each);
	vec_for_each(each, &causes->absorbed)
		free_cause(*each);
	vec_free(&causes->all);
	vec_free(&causes->absorbed);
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

static void end_finding(struct finding *finding, struct haunt haunt)
{
	uint64_t context = hash_pair(haunt.caller ? haunt.caller->hash : 0,
	                             haunt.inlined ? haunt.inlined->hash : 0);
	if (!finding->stack_count)
		finding_push_frame(finding, finding->blamed.name);
	finding->place.operation = finding->blamed;
	finding->stall.distinction =
		hash_pair(hash_pair(finding->stall.sign, finding->wait.kind), context);
}

static struct finding describe(const struct stall_causes *causes, const struct spell *spell,
                               struct haunt *haunt)
{
	enum stall_sign sign = spell->request.type ? STALL_SLOW_REQUEST : STALL_OUTSIDE_REQUEST;
	struct finding finding =
		begin_finding(causes, spell->is_shared ? STALL_LONG_TURN : sign,
	                      (struct frame){ spell->thread.service, spell->request.type });
	finding.wait = spell_wait(spell, causes->threshold_ns);
	*haunt = blame_function(spell, &finding);
	end_finding(&finding, *haunt);
	return finding;
}

static struct suspect suspect_of(const struct stall_cause *cause)
{
	return (struct suspect){ cause->model ? &cause->model->spell : NULL, &cause->finding,
		                 cause->haunt };
}

/* Another than the suspect's own; or NULL. */
static struct stall_cause *find_cause(const struct stall_causes *causes, struct suspect suspect)
{
	struct stall_cause *akin = NULL;
	vec_for_each(each, &causes->all) {
		struct suspect known = suspect_of(*each);
		if (known.finding == suspect.finding)
			continue;
		if (finding_id(known.finding) == finding_id(suspect.finding))
			return *each;
		if (!akin && known.spell && suspect.spell && are_akin(known, suspect))
			akin = *each;
	}
	return akin;
}

/* NULL if it is ignored, or one too many. */
static struct stall_cause *cause_of(struct stall_causes *causes, struct suspect suspect)
{
	if (stall_is_ignored(suspect.finding, causes->config))
		return NULL;
	struct stall_cause *cause = find_cause(causes, suspect);
	if (cause)
		return cause;
	if (causes->all.count == CAUSES_MAX) {
		causes->left_out++;
		return NULL;
	}
	cause = NEW(struct stall_cause, 1);
	cause->finding = *suspect.finding;
	vec_push(&causes->all, cause);
	return cause;
}

static void pool(const struct stall_causes *causes, struct stall_cause *cause,
                 const struct spell *spell)
{
	struct episode *pooled = episode_pooled(&cause->model->spell, spell);
	episode_free(cause->model);
	cause->model = pooled;
	struct finding former = cause->finding;
	cause->finding = describe(causes, &pooled->spell, &cause->haunt);
	cause->finding.waits_for_others = former.waits_for_others;
	if (cause->finding.wait.kind == former.wait.kind)
		cause->finding.wait.blocker = former.wait.blocker;
}

/* Returns whether the cause is now told from other samples. */
static bool learn(const struct stall_causes *causes, struct stall_cause *cause,
                  struct suspect suspect)
{
	size_t known = cause->finding.stall.sample_count,
	       fresh = suspect.finding->stall.sample_count;
	if (cause->model && known && fresh && MIN(known, fresh) < FEW_SAMPLES &&
	    cause->model->spell.sample_count + suspect.spell->sample_count <= POOLED_SAMPLES_MAX) {
		pool(causes, cause, suspect.spell);
		return true;
	}
	if (cause->model && fresh <= known)
		return false;
	episode_free(cause->model);
	cause->model = episode_new(suspect.spell);
	cause->finding = *suspect.finding;
	cause->haunt = suspect.haunt;
	return true;
}

static void absorb(struct stall_causes *causes, struct stall_cause *cause, struct stall_cause *kin)
{
	learn(causes, cause, suspect_of(kin));
	hunt_tally_absorb(&cause->stalls, &kin->stalls);
	hunt_tally_absorb(&cause->victims, &kin->victims);
	cause->behind_ns += kin->behind_ns;
	cause->is_announced |= kin->is_announced;
	cause->are_victims_announced |= kin->are_victims_announced;
	kin->absorbed_by = cause;
	vec_push(&causes->absorbed, kin);
	size_t kept = 0;
	vec_for_each(each, &causes->all) {
		if (*each != kin)
			causes->all.items[kept++] = *each;
	}
	causes->all.count = kept;
}

/* More samples may show that what had seemed several causes is one. */
static void absorb_kin(struct stall_causes *causes, struct stall_cause *cause)
{
	for (struct stall_cause *kin; (kin = find_cause(causes, suspect_of(cause))) && kin->model;)
		absorb(causes, cause, kin);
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
	struct suspect suspect = { .spell = spell };
	struct finding finding = describe(causes, spell, &suspect.haunt);
	suspect.finding = &finding;
	if (awaited)
		note_awaited(&finding, awaited);
	struct stall_cause *cause = episode->cause = cause_of(causes, suspect);
	if (!cause)
		return;
	if (learn(causes, cause, suspect))
		absorb_kin(causes, cause);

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
	while (cause->absorbed_by)
		cause = cause->absorbed_by;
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
	end_finding(&finding, (struct haunt){ 0 });
	struct stall_cause *cause = cause_of(causes, (struct suspect){ .finding = &finding });
	if (cause)
		count_late(&cause->stalls, late, NULL);
}

static bool has_namesake(const struct stall_causes *causes, const struct stall_cause *cause)
{
	vec_for_each(each, &causes->all) {
		if (*each != cause && frame_equals((*each)->finding.blamed, cause->finding.blamed))
			return true;
	}
	return false;
}

struct finding cause_finding(const struct stall_causes *causes, const struct stall_cause *cause)
{
	struct finding finding = cause->finding;
	finding.stall.has_namesake = has_namesake(causes, cause);
	hunt_tally_describe(&cause->stalls, &finding);
	if (!cause->model && cause->stalls.types.count)
		finding.stack[0].name = cause->stalls.types.items[0].type;
	return finding;
}

struct finding cause_victims_finding(const struct stall_causes *causes,
                                     const struct stall_cause *cause)
{
	struct finding finding = cause->finding;
	finding.stall.has_namesake = has_namesake(causes, cause);
	hunt_tally_describe(&cause->victims, &finding);
	finding.stall.behind = finding.stall.sign;
	finding.stall.culprit_id = finding_id(&cause->finding);
	finding.stall.sign = STALL_QUEUED_BEHIND;
	finding.stall.distinction++;
	finding.waits_for_others = true;

	const struct occurrence *culprit = &cause->stalls.longest;
	finding.wait.blocker = (struct blocker){
		.name = culprit->thread.name ?: culprit->thread.service,
		.pid = culprit->thread.pid,
		.tid = culprit->thread.tid,
		.trace = cause_finding(causes, cause).examples[0].trace,
		.request = culprit->type,
		.operation = finding.is_function ? finding.blamed.name : NULL,
		.wait = finding.wait.kind,
		.share = (double)cause->behind_ns / (double)cause->victims.total_ns,
	};
	return finding;
}
