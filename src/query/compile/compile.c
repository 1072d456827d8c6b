#include <assert.h>

#include "query/compile/generate.h"

_Static_assert(PLAN_FIELDS_MAX <= ADVICE_FIELDS_MAX, "advice can observe every field");

/* Leaves the last byte of `names` NUL. */
static bool append_name(char *names, size_t capacity, size_t *used, const struct symbol *name)
{
	if (*used + name->length + 1 >= capacity)
		return false;
	memcpy(names + *used, name->text, name->length);
	*used += name->length + 1;
	return true;
}

static int set_fields(struct advice *advice, const struct plan_stage *stage, struct error *err)
{
	size_t used = 0;
	advice->field_count = stage->field_count;
	for (uint32_t i = 0; i < stage->field_count; i++) {
		advice->fields[i] = (struct advice_field){ stage->fields[i].kind, used };
		if (!append_name(advice->names, ADVICE_NAMES_BYTES, &used, stage->fields[i].name))
			return error_set(err, -E2BIG,
			                 "the names of its fields take more than %d bytes",
			                 ADVICE_NAMES_BYTES);
	}
	return 0;
}

static int set_points(struct advice *advice, const struct plan_stage *stage, struct error *err)
{
	size_t used = 0;
	for (uint32_t i = 0; i < stage->point_count; i++) {
		const struct plan_point *point = &stage->points[i];
		advice->points[used++] = point->is_glob ? ADVICE_MARK_GLOB : ADVICE_MARK_NAME;
		if (!append_name(advice->points, ADVICE_POINTS_BYTES, &used, point->name))
			return error_set(err, -E2BIG,
			                 "the names of its trace points take more than %d bytes",
			                 ADVICE_POINTS_BYTES);
	}
	return 0;
}

static int compile_stage(const struct blueprint *blueprint, uint32_t index,
                         struct query_label label, struct advice *advice, struct error *err)
{
	const struct plan_stage *stage = &blueprint->plan->stages[index];
	memset(advice, 0, sizeof(*advice));
	advice->query = label.query;
	advice->slot = label.slot;
	advice->unpacks = stage->inputs != 0;
	advice->packs = stage->next != STAGE_NONE;
	advice->needs_time = stage_chooses(stage);

	int rc = set_fields(advice, stage, err);
	if (!rc)
		rc = set_points(advice, stage, err);
	if (!rc)
		rc = generate_code(blueprint, index, &advice->code, err);
	if (rc)
		return error_wrap(err, rc, "the advice for %s is too large to run live",
		                  stage->alias);
	return 0;
}

int query_compile(const struct plan *plan, enum advice_form form, struct query_label label,
                  struct advice_set *set, struct error *err)
{
	assert(label.query && label.slot < TALLY_QUERIES_MAX);
	if (set->count + plan->stage_count > ADVICE_MAX)
		return error_set(err, -E2BIG,
		                 "live queries may have %d aliases in all: %u are in use, and this "
		                 "one has %u",
		                 ADVICE_MAX, set->count, plan->stage_count);

	struct blueprint blueprint;
	blueprint_make(&blueprint, plan, form);
	int rc = 0;
	for (uint32_t i = 0; !rc && i < plan->stage_count; i++)
		rc = compile_stage(&blueprint, i, label, &set->items[set->count + i], err);
	blueprint_free(&blueprint);
	if (!rc)
		set->count += plan->stage_count;
	return rc;
}
