/* The requests that a model is learned from. They are spread over the whole input, and one is taken
 * as long as it has a kind of activity that is still short of examples. */
#include "analysis/model/layout.h"

#define CONSIDERED_MAX 100000
#define EXAMPLES_PER_KIND 8192
#define MEMBERS_MAX 1500000
#define TASK_REQUESTS_MIN 100 /* before any of its segments counts as stray */
#define GOLDEN_RATIO 0.6180339887

/* Counts the requests that have something, however often each has it. */
struct presence {
	uint32_t count;
	size_t latest_turn;
};

struct sampler {
	struct causal_model *model;
	struct layout layout;
	size_t stride, turn_count;
	struct presence *seen, *taken; /* per kind */
	size_t member_count;
};

static void note_presence(struct presence *presence, size_t turn)
{
	presence->count += presence->latest_turn != turn + 1;
	presence->latest_turn = turn + 1;
}

static size_t greatest_common_divisor(size_t a, size_t b)
{
	while (b) {
		size_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

/* Steps of this length visit every request once, and any first few are spread evenly. */
static size_t stride_for(size_t count)
{
	size_t stride = (size_t)((double)count * GOLDEN_RATIO) + 1;
	while (greatest_common_divisor(stride, count) != 1)
		stride++;
	return stride;
}

static void fetch(struct sampler *sampler, size_t turn)
{
	const struct execution_source *source = sampler->model->source;
	source->get(source->context, turn * sampler->stride % source->request_count,
	            &sampler->layout.execution);
}

static void find_strays(struct sampler *sampler)
{
	const struct execution_source *source = sampler->model->source;
	struct presence *tasks = NEW(struct presence, source->kind_count);
	uint32_t *task_of = NEW(uint32_t, source->kind_count);
	struct map first_kinds = { 0 };
	for (uint32_t kind = 0; kind < source->kind_count; kind++)
		task_of[kind] =
			map_get_or_add(&first_kinds, source->kinds[kind].task->hash, 0, kind);

	for (size_t turn = 0; turn < sampler->turn_count; turn++) {
		fetch(sampler, turn);
		vec_for_each(activity, &sampler->layout.execution.activities) {
			note_presence(&sampler->seen[activity->kind], turn);
			note_presence(&tasks[task_of[activity->kind]], turn);
		}
	}
	for (uint32_t kind = 0; kind < source->kind_count; kind++) {
		uint32_t requests = tasks[task_of[kind]].count;
		sampler->model->is_stray[kind] =
			requests >= TASK_REQUESTS_MIN &&
			sampler->seen[kind].count <= violations_allowed(requests);
	}
	map_free(&first_kinds);
	free(task_of);
	free(tasks);
}

/* As memory fills, what is left of it goes to the rarer kinds. */
static bool is_wanted(const struct sampler *sampler)
{
	size_t quota = EXAMPLES_PER_KIND * (MEMBERS_MAX - sampler->member_count) / MEMBERS_MAX + 1;
	vec_for_each(activity, &sampler->layout.execution.activities) {
		if (!sampler->model->is_stray[activity->kind] &&
		    sampler->taken[activity->kind].count < quota)
			return true;
	}
	return false;
}

static void keep_family(struct scope *scope, struct family family, const struct member *members)
{
	family.first = scope->members.count;
	vec_push(&scope->families, family);
	for (const struct member *member = members; member < members + family.count; member++) {
		vec_push(&scope->members, *member);
		scope->is_concurrent |=
			member > members && member->start_ns < member[-1].latest_end_ns;
		if (member->group == MODEL_NONE)
			continue;
		scope->groups.items[member->group].member_count++;
		scope->groups.items[member->group].family_count += member->is_last;
	}
}

static void take(struct sampler *sampler, size_t turn)
{
	struct causal_model *model = sampler->model;
	struct layout *layout = &sampler->layout;
	layout_make_growing(layout, model);
	vec_for_each(activity, &layout->execution.activities)
		note_presence(&sampler->taken[activity->kind], turn);
	vec_for_each(family, &layout->families) {
		if (family->scope != MODEL_NONE)
			keep_family(&model->scopes.items[family->scope], *family,
			            &layout->members.items[family->first]);
	}
	sampler->member_count += layout->members.count;
	model->sampled_count++;
}

void model_draw_sample(struct causal_model *model)
{
	const struct execution_source *source = model->source;
	struct sampler sampler = {
		.model = model,
		.stride = stride_for(source->request_count),
		.turn_count = MIN(source->request_count, CONSIDERED_MAX),
		.seen = NEW(struct presence, source->kind_count),
		.taken = NEW(struct presence, source->kind_count),
	};
	model->is_stray = NEW(bool, source->kind_count);
	if (model->has_tasks)
		find_strays(&sampler);
	for (size_t turn = 0; turn < sampler.turn_count; turn++) {
		if (sampler.member_count >= MEMBERS_MAX)
			break;
		fetch(&sampler, turn);
		if (is_wanted(&sampler))
			take(&sampler, turn);
	}
	layout_free(&sampler.layout);
	free(sampler.seen);
	free(sampler.taken);
}
