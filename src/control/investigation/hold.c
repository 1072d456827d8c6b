#include "control/investigation/hold.h"

#include "base/units.h"
#include "control/investigation/decision.h"

#define QUIET_NS (4 * NS_PER_S)
#define QUIET_DOUBLINGS_MAX 6
#define QUIET_PARTS_OF_RECORDING 8
#define CALMER_PART 0.5
#define AS_BAD_PART 0.7
#define PATIENCES_MAX 8
#define WORSE_FACTOR 2

static bool is_same_cause(const struct finding *a, const struct finding *b)
{
	return a->kind == b->kind &&
	       (finding_id(a) == finding_id(b) || place_equals(a->place, b->place));
}

/* It only stood in for a cause beneath its place. */
static bool stands_in_for(const struct held *held, const struct finding *deeper)
{
	struct frame frame = held->finding.place.operation;
	return held->stops_short && finding_passes(deeper, frame) &&
	       !frame_equals(deeper->place.operation, frame) &&
	       deeper->place.operation.service == frame.service;
}

static void drop_stand_ins(struct investigation *investigation, const struct finding *deeper)
{
	size_t kept = 0;
	vec_for_each(held, &investigation->held) {
		if (stands_in_for(held, deeper))
			vec_free(&held->points);
		else
			investigation->held.items[kept++] = *held;
	}
	investigation->held.count = kept;
}

bool hold_add(struct investigation *investigation, struct held held)
{
	drop_stand_ins(investigation, &held.finding);
	vec_for_each(known, &investigation->held) {
		if (!is_same_cause(&known->finding, &held.finding))
			continue;
		held.finding.began_ns = known->finding.began_ns;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): this is none of the dropped ones */
		vec_free(&known->points);
		*known = held;
		return false;
	}
	vec_push(&investigation->held, held);
	return true;
}

static bool has_companion(const struct finding *finding, struct place place)
{
	for (size_t i = 0; i < finding->companion_count; i++) {
		if (place_equals(finding->companions[i].place, place))
			return true;
	}
	return false;
}

/* Of places that rise and fall together, now one and now another has the largest share. */
static bool shows(const struct finding *lead, const struct finding *held)
{
	return is_same_cause(lead, held) ||
	       (lead->kind == held->kind && has_companion(lead, held->place));
}

bool hold_covers(const struct investigation *investigation, const struct finding *lead)
{
	vec_for_each(held, &investigation->held) {
		bool may_hide_news = held->hides_points &&
		                     lead->impact_ns >= WORSE_FACTOR * held->finding.impact_ns;
		if (shows(lead, &held->finding) && !may_hide_news && !held->stops_short)
			return true;
	}
	return false;
}

int64_t hold_quiet_ns(const struct scene *scene, const struct investigation *investigation)
{
	int64_t quiet_ns = QUIET_NS;
	if (scene->period_ns)
		quiet_ns = MIN(quiet_ns, scene->period_ns / QUIET_PARTS_OF_RECORDING);
	return quiet_ns << MIN(investigation->recurrences, QUIET_DOUBLINGS_MAX);
}

void hold_file_as_over(struct scene *scene, struct investigation *investigation,
                       const struct finding *finding)
{
	struct finding past = *finding;
	past.ended_ns = scene->now_ns;
	size_t kept = 0;
	vec_for_each(earlier, &scene->past) {
		if (finding_id(earlier) != finding_id(&past) || earlier->group != past.group)
			scene->past.items[kept++] = *earlier;
		else if (earlier->unfinished < past.unfinished)
			past = *earlier;
	}
	scene->past.count = kept;
	vec_push(&scene->past, past);
	investigation->recurrences++;
	investigation->over_ns = scene->settled_ns;
	investigation->since_ns = MAX(investigation->since_ns, scene->settled_ns);
}

static void release(struct scene *scene, struct investigation *investigation, size_t index)
{
	struct held held = investigation->held.items[index];
	investigation->held.items[index] = investigation->held.items[--investigation->held.count];
	hold_file_as_over(scene, investigation, &held.finding);

	struct buffer remark = { 0 };
	buffer_printf(&remark, "the problem in ");
	place_describe(&remark, held.finding.place);
	buffer_printf(&remark, " is over");
	decision_make(scene, investigation, STEP_END, NULL, NULL, remark.data);
	buffer_free(&remark);
	vec_free(&held.points);
}

/* The evidence for a finding comes and goes with the sample, while its size stays. */
static bool still_shows(const struct look *look, const struct held *held)
{
	bool is_as_bad = look_level_ns(look, held->finding.kind) >= AS_BAD_PART * held->level_ns;
	vec_for_each(finding, &look->report.findings) {
		if ((!finding->tentative || is_as_bad) && shows(finding, &held->finding))
			return true;
	}
	return false;
}

/* Failing to find a problem in a few requests proves little, unless they are clearly calmer. */
static bool is_over(struct scene *scene, const struct investigation *investigation,
                    struct held *held)
{
	if (scene->settled_ns - held->shown_ns < hold_quiet_ns(scene, investigation))
		return false;
	struct look look =
		look_at(scene, investigation, (struct look_options){ .since_ns = held->shown_ns });
	bool over = false;
	if (still_shows(&look, held))
		held->shown_ns = scene->settled_ns;
	else if (look.count >= held->patience || look.exhausted)
		over = look_level_ns(&look, held->finding.kind) < CALMER_PART * held->level_ns ||
		       (look.count >= PATIENCES_MAX * held->patience && !scene->period_ns);
	look_free(&look);
	return over;
}

void hold_check(struct scene *scene, struct investigation *investigation)
{
	for (size_t i = investigation->held.count; i-- > 0;) {
		if (is_over(scene, investigation, &investigation->held.items[i]))
			release(scene, investigation, i);
	}
}

void hold_release_all(struct scene *scene, struct investigation *investigation)
{
	while (investigation->held.count)
		release(scene, investigation, 0);
}

static bool is_fuller(const struct finding *fresh, const struct held *held)
{
	const struct finding *known = &held->finding;
	return !fresh->tentative && !held->hides_points && is_same_cause(fresh, known) &&
	       fresh->latency.count > known->latency.count &&
	       finding_is_explained(fresh) >= finding_is_explained(known);
}

void hold_report(const struct investigation *investigation, const struct look *look,
                 finding_list *findings)
{
	vec_for_each(held, &investigation->held) {
		struct finding finding = held->finding;
		vec_for_each(fresh, &look->report.findings) {
			if (is_fuller(fresh, held))
				finding = *fresh;
		}
		if (finding.wait.request_count < held->finding.wait.request_count)
			finding.wait = held->finding.wait;
		finding.began_ns = held->finding.began_ns;
		findings_add(findings, &finding);
	}
}
