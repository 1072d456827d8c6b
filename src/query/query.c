#include "query/query.h"

#include "query/planning/planner.h"

static int parse(const char *text, struct arena *arena, struct script *script,
                 struct query_error *err)
{
	if (strlen(text) > QUERY_BYTES_MAX)
		return query_fail(err, (struct extent){ 0 }, "a query may have at most %d bytes",
		                  QUERY_BYTES_MAX);
	return script_parse(slice_of(text), arena, script, err);
}

int query_check_syntax(const char *text, struct query_error *err)
{
	struct arena scratch = { 0 };
	struct script script = { 0 };
	int rc = parse(text, &scratch, &script, err);
	arena_free(&scratch);
	return rc;
}

static void warn_of_unused_queries(struct planner *planner)
{
	for (size_t i = 0; i < planner->script->count; i++) {
		if (!(planner->used_queries >> i & 1))
			warnings_add(&planner->plan->warnings,
			             "the query %.*s is not used; only the last one is run",
			             SLICE_ARGS(planner->script->queries[i]->name.text));
	}
}

static void warn_of_late_fields(struct plan *plan, const struct plan_stage *stage)
{
	for (uint32_t i = 0; i < stage->field_count; i++) {
		const struct plan_field *field = &stage->fields[i];
		if (field->kind == FIELD_DURATION || field->name == SYMBOL("return"))
			warnings_add(&plan->warnings,
			             "%s.%s is known only when %s ends: live, it is joined only to "
			             "%s after that, not to one inside it",
			             stage->alias, field->name->text, stage->alias,
			             plan->stages[stage->next].alias);
	}
}

void plan_warn_of_late_fields(struct plan *plan)
{
	for (uint32_t i = 0; i + 1 < plan->stage_count; i++)
		warn_of_late_fields(plan, &plan->stages[i]);
}

static void make_plan(struct planner *planner)
{
	const struct scope *scope = planner_add_stages(planner, planner->script->count - 1, "");
	if (!scope)
		return;
	planner_shape_result(planner, scope);
	warn_of_unused_queries(planner);
	if (!planner->catalogue || planner->catalogue->is_live)
		plan_warn_of_late_fields(planner->plan);
}

int query_plan(const char *text, const struct catalogue *catalogue, struct plan **out,
               struct query_error *err)
{
	struct arena scratch = { 0 };
	struct script script = { 0 };
	struct plan *plan = NEW(struct plan, 1);
	plan->text = arena_string(&plan->arena, slice_of(text));
	int rc = parse(text, &scratch, &script, err);
	if (!rc) {
		struct planner planner = { plan, &script, catalogue, &scratch, .err = err };
		make_plan(&planner);
		rc = planner.has_failed ? -EINVAL : 0;
	}
	arena_free(&scratch);
	if (rc)
		plan_free(plan);
	else
		*out = plan;
	return rc;
}
