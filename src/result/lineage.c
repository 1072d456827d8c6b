#include "result/lineage.h"

const char *step_action_name(enum step_action action)
{
	static const char *const names[] = {
		[STEP_LAYER] = "layer",       [STEP_SURVEY] = "survey",
		[STEP_EXPLORE] = "explore",   [STEP_NARROW] = "narrow",
		[STEP_DEFER] = "defer",       [STEP_THROTTLE] = "throttle",
		[STEP_CONCLUDE] = "conclude", [STEP_DISMISS] = "dismiss",
		[STEP_END] = "end",
	};
	return names[action];
}

static void step_free(struct step *step)
{
	free(step->evidence);
	free(step->outcome);
	free(step->slow_request);
	vec_free(&step->enabled);
	vec_free(&step->disabled);
}

void lineage_forget(struct lineage *lineage, size_t count)
{
	for (size_t i = 0; i < count; i++)
		step_free(&lineage->steps.items[i]);
	vec_remove_first(&lineage->steps, count);
	lineage->forgotten += count;
}

size_t lineage_add(struct lineage *lineage, struct step step)
{
	if (lineage->steps.count == LINEAGE_STEPS_MAX)
		lineage_forget(lineage, 1);
	vec_push(&lineage->steps, step);
	return lineage->forgotten + lineage->steps.count - 1;
}

struct step *lineage_find(const struct lineage *lineage, size_t number)
{
	if (number < lineage->forgotten || number - lineage->forgotten >= lineage->steps.count)
		return NULL;
	return &lineage->steps.items[number - lineage->forgotten];
}

static point_name_list copy_names(const point_name_list *names)
{
	point_name_list copy = { 0 };
	vec_for_each(name, names)
		vec_push(&copy, *name);
	return copy;
}

static char *copy_text(const char *text)
{
	return text ? memory_duplicate(text, strlen(text) + 1, 1) : NULL;
}

struct lineage lineage_copy(const struct lineage *lineage)
{
	struct lineage copy = { .forgotten = lineage->forgotten };
	vec_for_each(step, &lineage->steps) {
		struct step twin = *step;
		twin.evidence = copy_text(step->evidence);
		twin.outcome = copy_text(step->outcome);
		twin.enabled = copy_names(&step->enabled);
		twin.disabled = copy_names(&step->disabled);
		twin.slow_request = step->slow_request ? trace_clone(step->slow_request) : NULL;
		vec_push(&copy.steps, twin);
	}
	return copy;
}

void lineage_free(struct lineage *lineage)
{
	vec_for_each(step, &lineage->steps)
		step_free(step);
	vec_free(&lineage->steps);
}
