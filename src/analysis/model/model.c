#include "analysis/model/model.h"

#include "base/text.h"
#include "base/units.h"

static void warn_of_strays(const struct causal_model *model, struct warnings *warnings)
{
	size_t count = 0;
	const struct symbol *example = NULL;
	for (size_t kind = 0; kind < model->source->kind_count; kind++) {
		if (model->is_stray[kind] && !count++)
			example = model->source->kinds[kind].name;
	}
	if (example)
		warnings_add(warnings,
		             "no relations for %s segment%s, such as %s: too rare in the task to "
		             "tell from events out of order",
		             count_text(count).text, plural(count), example->text);
}

void model_learn(struct causal_model *model, struct warnings *warnings)
{
	const struct execution_source *source = model->source;
	for (size_t kind = 0; kind < source->kind_count; kind++)
		model->has_tasks |= source->kinds[kind].task != source->kinds[kind].name;

	model_draw_sample(model);
	vec_for_each(scope, &model->scopes) {
		if (model->only_concurrent && !scope->is_concurrent)
			continue;
		scope_measure_durations(scope);
		/* Either of two clocks may be off, and each time is rounded. */
		if (model->clock_error_ns)
			scope->tolerance_ns = 2 * (model->clock_error_ns +
			                           MIN(scope->tick_ns, model->clock_error_ns));
		scope_learn_order(scope);
		scope_learn_exclusions(model, scope);
		scope_learn_pipelines(model, scope);
		scope_learn_waits(model, scope);
		scope_presume_joins(model, scope);
		if (scope->is_search_cut)
			warnings_add(warnings, "the search for mutual exclusion is cut short: too "
			                       "many pairs of segments never overlap");
	}

	warn_of_strays(model, warnings);
	if (model->unplaced_count)
		warnings_add(warnings,
		             "the model is cut at %d distinct segments side by side and %d in all: "
		             "%s occurrences of others are placed by their timing alone",
		             SCOPE_NODES_MAX, NODES_MAX, count_text(model->unplaced_count).text);
}

static void scope_free(struct scope *scope)
{
	vec_for_each(node, &scope->nodes)
		vec_free(&node->waits);
	vec_free(&scope->groups);
	vec_free(&scope->nodes);
	vec_free(&scope->families);
	vec_free(&scope->members);
	free(scope->node_tally.both);
	free(scope->node_tally.before);
	free(scope->last_tally.both);
	free(scope->last_tally.before);
	bit_matrix_free(&scope->order);
	bit_matrix_free(&scope->direct);
	bit_matrix_free(&scope->pipelined);
	vec_free(&scope->exclusions);
	vec_free(&scope->pipelines);
}

void model_free(struct causal_model *model)
{
	vec_for_each(scope, &model->scopes)
		scope_free(scope);
	vec_free(&model->scopes);
	map_free(&model->scope_index);
	map_free(&model->group_index);
	free(model->is_stray);
}
