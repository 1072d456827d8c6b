#include "node/hunt/hunter.h"

#include "base/units.h"
#include "node/hunt/causes.h"
#include "node/stall_finding.h"

/* What belongs together ends at about the same time, and is told in any order. */
#define SETTLING_NS (100 * NS_PER_MS)
#define PATIENCE_NS NS_PER_S /* for the spell that would explain a late request */
#define MEMORY_NS (10 * NS_PER_S)
#define EPISODES_MAX 2048

struct hunter {
	struct stall_causes causes;
	VEC(struct episode *) episodes; /* as they came */
	VEC(struct late_request) lates; /* that are yet to be explained */
	finding_list news;
	portrait_list portraits;
};

struct hunter *hunter_new(int64_t threshold_ns, const struct config *config)
{
	struct hunter *hunter = NEW(struct hunter, 1);
	hunter->causes = (struct stall_causes){ threshold_ns, .config = config };
	return hunter;
}

void hunter_free(struct hunter *hunter)
{
	if (!hunter)
		return;
	stall_causes_free(&hunter->causes);
	vec_for_each(episode, &hunter->episodes)
		episode_free(*episode);
	vec_free(&hunter->episodes);
	vec_free(&hunter->lates);
	vec_free(&hunter->news);
	vec_free(&hunter->portraits);
	free(hunter);
}

int64_t hunter_threshold_ns(const struct hunter *hunter)
{
	return hunter->causes.threshold_ns;
}

void hunter_add_spell(struct hunter *hunter, const struct spell *spell)
{
	if (spell_ns(spell) > 0)
		vec_push(&hunter->episodes, episode_new(spell));
}

void hunter_add_late_request(struct hunter *hunter, const struct late_request *late)
{
	if (late->answered_ns > late->arrived_ns)
		vec_push(&hunter->lates, *late);
}

static bool is_stall(const struct hunter *hunter, const struct spell *spell)
{
	return spell_ns(spell) >= hunter_threshold_ns(hunter) && !spell->may_be_idle;
}

static enum wait_kind wait_of(const struct hunter *hunter, const struct spell *spell)
{
	return spell_wait(spell, hunter_threshold_ns(hunter)).kind;
}

/* The holder of its lock; or, for a peer, a stall of another process that lies within its own. */
static bool awaits(const struct hunter *hunter, const struct spell *spell,
                   const struct spell *other)
{
	if (other->thread.tid == spell->thread.tid || !is_stall(hunter, other) ||
	    2 * spell_overlap_ns(other, spell->start_ns, spell->end_ns) < spell_ns(spell))
		return false;
	if (spell->blocker.name)
		return spell->blocker.tid == other->thread.tid && !other->blocker.name;
	return other->thread.pid != spell->thread.pid && wait_of(hunter, spell) == WAIT_NETWORK &&
	       wait_of(hunter, other) != WAIT_NETWORK;
}

static void admit_alone(struct hunter *hunter, struct episode *episode,
                        const struct episode *awaited)
{
	if (!episode->is_admitted)
		stall_causes_add_stall(&hunter->causes, episode, awaited);
	episode->is_admitted = true;
}

static void admit(struct hunter *hunter, struct episode *episode)
{
	struct episode *awaited = NULL;
	vec_for_each(other, &hunter->episodes) {
		if (!episode->is_admitted && awaits(hunter, &episode->spell, &(*other)->spell))
			awaited = *other;
	}
	if (awaited)
		admit_alone(hunter, awaited, NULL);
	admit_alone(hunter, episode, awaited && awaited->cause ? awaited : NULL);
}

/* How a late request's thread spent the time: on it, or on other things. */
struct account {
	struct claim {
		struct episode *largest;
		int64_t largest_ns, total_ns;
	} own, others;
};

static struct account account_for(const struct hunter *hunter, const struct late_request *late)
{
	struct account account = { 0 };
	vec_for_each(each, &hunter->episodes) {
		const struct spell *spell = &(*each)->spell;
		int64_t overlap_ns = spell_overlap_ns(spell, late->arrived_ns, late->answered_ns);
		if (spell->thread.tid != late->thread.tid || !overlap_ns)
			continue;
		bool is_own =
			spell->request.number && spell->request.number == late->request.number;
		struct claim *claim = is_own ? &account.own : &account.others;
		claim->total_ns += overlap_ns;
		if (overlap_ns >= claim->largest_ns)
			*claim = (struct claim){ *each, overlap_ns, claim->total_ns };
	}
	return account;
}

/* False if no spell does. A request that stalls may also have queued behind another stall. */
static bool explain(struct hunter *hunter, const struct late_request *late)
{
	struct account account = account_for(hunter, late);
	int64_t latency_ns = late->answered_ns - late->arrived_ns;
	struct claim own = account.own, others = account.others;
	if (others.largest && 2 * others.total_ns >= latency_ns - own.largest_ns &&
	    others.largest_ns >= MIN(own.largest_ns, hunter_threshold_ns(hunter))) {
		admit(hunter, others.largest);
		stall_causes_add_victim(late, others.largest);
		return true;
	}
	if (!own.largest || (!is_stall(hunter, &own.largest->spell) &&
	                     2 * (own.total_ns + others.total_ns) < latency_ns))
		return false;
	admit(hunter, own.largest);
	return true;
}

static void judge_episodes(struct hunter *hunter, int64_t now_ns)
{
	vec_for_each(each, &hunter->episodes) {
		struct episode *episode = *each;
		if (episode->is_judged || now_ns - episode->spell.end_ns < SETTLING_NS)
			continue;
		episode->is_judged = true;
		if (is_stall(hunter, &episode->spell))
			admit(hunter, episode);
	}
}

static void judge_late_requests(struct hunter *hunter, int64_t now_ns)
{
	size_t kept = 0;
	vec_for_each(late, &hunter->lates) {
		int64_t age_ns = now_ns - late->answered_ns;
		if (age_ns >= SETTLING_NS && explain(hunter, late))
			continue;
		if (age_ns >= PATIENCE_NS)
			stall_causes_add_stray(&hunter->causes, late);
		else
			hunter->lates.items[kept++] = *late;
	}
	hunter->lates.count = kept;
}

static void forget_old_episodes(struct hunter *hunter, int64_t now_ns)
{
	size_t gone = 0;
	vec_for_each(episode, &hunter->episodes) {
		bool is_needed = now_ns - (*episode)->spell.end_ns < MEMORY_NS &&
		                 hunter->episodes.count - gone <= EPISODES_MAX;
		if (is_needed || !(*episode)->is_judged)
			break;
		episode_free(*episode);
		gone++;
	}
	vec_remove_first(&hunter->episodes, gone);
}

static void gather_news(struct hunter *hunter, struct stall_cause *cause)
{
	if (!cause->is_announced)
		vec_push(&hunter->news, cause_finding(&hunter->causes, cause));
	if (!cause->are_victims_announced && cause->victims.count)
		vec_push(&hunter->news, cause_victims_finding(&hunter->causes, cause));
	cause->is_announced = true;
	cause->are_victims_announced = cause->victims.count > 0;
	hunt_tally_publish_portraits(&cause->stalls, &hunter->portraits);
	hunt_tally_publish_portraits(&cause->victims, &hunter->portraits);
}

struct hunt_news hunter_settle(struct hunter *hunter, int64_t now_ns, bool is_last)
{
	now_ns = is_last ? TIME_MAX_NS : now_ns;
	judge_episodes(hunter, now_ns);
	judge_late_requests(hunter, now_ns);
	forget_old_episodes(hunter, now_ns);
	hunter->news.count = hunter->portraits.count = 0;
	vec_for_each(cause, &hunter->causes.all)
		gather_news(hunter, *cause);
	return (struct hunt_news){ hunter->news, hunter->portraits.items, hunter->portraits.count };
}

/* The watch for requests that never end has more to say of those. */
static bool is_known_as_stuck(const struct report *report, const struct finding *finding)
{
	vec_for_each(known, &report->findings) {
		if (known->kind == FINDING_STALL && !stall_is_hunted(&known->stall) &&
		    finding->stall.is_cut_off &&
		    (known->stall.tid == finding->stall.tid ||
		     frame_equals(known->blamed, finding->blamed)) &&
		    finding->stall.count <= known->stall.thread_count)
			return true;
	}
	return false;
}

static void add_finding(struct report *report, struct finding finding)
{
	if (!is_known_as_stuck(report, &finding))
		stall_add_to_report(finding, report);
}

void hunter_report(const struct hunter *hunter, struct report *report)
{
	vec_for_each(cause, &hunter->causes.all) {
		if ((*cause)->finding.stall.sign != STALL_LONG_TURN)
			hunt_tally_stretch_groups(&(*cause)->stalls, report);
		hunt_tally_stretch_groups(&(*cause)->victims, report);
	}
	vec_for_each(cause, &hunter->causes.all) {
		add_finding(report, cause_finding(&hunter->causes, *cause));
		if ((*cause)->victims.count)
			add_finding(report, cause_victims_finding(&hunter->causes, *cause));
	}
	if (hunter->causes.left_out)
		warnings_add(&report->warnings,
		             "stalls had more than %zu causes, so %s are left out; raise "
		             "--slower-than",
		             hunter->causes.all.count, count_text(hunter->causes.left_out).text);
}

void hunter_list_examples(const struct hunter *hunter, struct selection *out)
{
	portrait_list portraits = { 0 };
	vec_for_each(cause, &hunter->causes.all) {
		hunt_tally_list_portraits(&(*cause)->stalls, &portraits);
		hunt_tally_list_portraits(&(*cause)->victims, &portraits);
	}
	vec_for_each(portrait, &portraits)
		vec_push(&out->requests, *portrait);
	vec_sort(&out->requests, trace_compare_starts);
	vec_free(&portraits);
}
