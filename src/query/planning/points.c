/* Holds the trace points and fields that a query names against the catalogue. */
#include "query/planning/planner.h"
#include "trace/privacy.h"
#include "trace/screen_keys.h"

static void check_point(struct planner *planner, const struct plan_point *point,
                        struct extent place)
{
	vec_for_each(known, &planner->catalogue->points) {
		if (plan_point_matches(point, known->name))
			return;
	}
	struct nearest nearest = { .typed = symbol_slice(point->name) };
	vec_for_each(known, &planner->catalogue->points)
		nearest_offer(&nearest, symbol_slice(known->name));
	for (size_t i = 0; i + 1 < planner->script->count; i++) {
		struct slice name = planner->script->queries[i]->name.text;
		if (!slice_equals(name, nearest.typed))
			nearest_offer(&nearest, name);
	}
	planner_doubt(planner, place, "no trace point %s \"%s\"%s",
	              point->is_glob ? "matches" : "is named", point->name->text,
	              nearest_hint(&nearest, planner->scratch));
}

void planner_set_points(struct planner *planner, struct plan_stage *stage,
                        const struct source *source)
{
	const struct catalogue *catalogue = planner->catalogue;
	struct plan_point *points =
		ARENA_NEW(&planner->plan->arena, struct plan_point, source->point_count);
	for (size_t i = 0; i < source->point_count; i++) {
		const struct symbol *name = symbol_intern(source->points[i].text);
		bool is_known = catalogue && catalogue_find(catalogue, name);
		points[i] = (struct plan_point){ name, !is_known && strpbrk(name->text, "*?") };
		if (catalogue && !is_known)
			check_point(planner, &points[i], source->points[i].place);
	}
	stage->points = points;
	stage->point_count = source->point_count;
}

static struct plan_field field_named(struct slice name)
{
	if (!slice_starts_with(name, ATTRIBUTE_PREFIX))
		return (struct plan_field){ field_kind_named(name), symbol_intern(name) };
	name = slice_range(name, strlen(ATTRIBUTE_PREFIX), name.length);
	return (struct plan_field){ FIELD_ATTRIBUTE, symbol_intern(name) };
}

bool planner_is_exported(const struct planner *planner, uint32_t stage, struct slice field)
{
	struct plan_field wanted = field_named(field);
	if (wanted.kind != FIELD_ATTRIBUTE || !planner->catalogue)
		return wanted.kind != FIELD_ATTRIBUTE;
	vec_for_each(point, &planner->catalogue->points) {
		if (catalogue_exports(planner->catalogue, point, wanted.name) &&
		    plan_stage_matches(&planner->plan->stages[stage], point->name))
			return true;
	}
	return false;
}

bool planner_offer_fields(const struct planner *planner, uint32_t stage, struct nearest *nearest)
{
	bool is_seen = false;
	for (size_t i = 0; planner->catalogue && i < planner->catalogue->points.count; i++) {
		const struct catalogue_point *point = &planner->catalogue->points.items[i];
		if (!plan_stage_matches(&planner->plan->stages[stage], point->name))
			continue;
		is_seen = true;
		vec_for_each(export, &point->exports)
			nearest_offer(nearest, symbol_slice(*export));
	}
	for (enum field_kind kind = FIELD_SERVICE; field_kind_name(kind); kind++)
		nearest_offer(nearest, slice_of(field_kind_name(kind)));
	return is_seen;
}

/* Live, any other name may be that of a program's variable. */
static bool is_hidden(const struct planner *planner, const char *key)
{
	bool is_live = !planner->catalogue || planner->catalogue->is_live;
	bool is_of_process = strcmp(key, "host.name") == 0 || strcmp(key, "process.pid") == 0 ||
	                     strcmp(key, "process.executable.name") == 0;
	return is_live && !is_of_process ? privacy_hides(key) : screen_drops_key(key);
}

static void refuse_hidden(struct planner *planner, struct name field)
{
	struct plan_field wanted = field_named(field.text);
	const char *key = wanted.kind == FIELD_HOST ? "host.name" : wanted.name->text;
	if ((wanted.kind == FIELD_HOST || wanted.kind == FIELD_ATTRIBUTE) &&
	    is_hidden(planner, key))
		planner_fail(planner, field.place, "%s hides the values of %s",
		             privacy_flag_for(key), key);
}

static struct plan_field resolve_field(struct planner *planner, uint32_t stage, struct name field)
{
	bool is_exported = planner_is_exported(planner, stage, field.text);
	if (!is_exported && slice_is(field.text, "time")) /* as the Pivot Tracing paper has it */
		return field_named(slice_of(field_kind_name(FIELD_TIMESTAMP)));
	refuse_hidden(planner, field);
	if (is_exported)
		return field_named(field.text);
	struct nearest nearest = { .typed = field.text };
	if (planner_offer_fields(planner, stage, &nearest))
		planner_doubt(planner, field.place, "%s has no field %.*s%s",
		              planner->plan->stages[stage].alias, SLICE_ARGS(field.text),
		              nearest_hint(&nearest, planner->scratch));
	return field_named(field.text);
}

const struct expr *planner_field(struct planner *planner, uint32_t stage, struct name field)
{
	struct plan_field wanted = resolve_field(planner, stage, field);
	struct plan_stage *owner = &planner->plan->stages[stage];
	uint32_t index = 0;
	while (index < owner->field_count && (owner->fields[index].kind != wanted.kind ||
	                                      owner->fields[index].name != wanted.name))
		index++;
	if (index == PLAN_FIELDS_MAX) {
		planner_fail(planner, field.place,
		             "a query may read at most %d fields of one alias", PLAN_FIELDS_MAX);
		return planner_null(planner);
	}
	owner->fields[index] = wanted;
	owner->field_count = MAX(owner->field_count, index + 1);
	struct expr expr = { EXPR_FIELD, .stage = stage, .index = index, .stages = 1U << stage };
	return planner_make_expr(planner, field.place, expr);
}
