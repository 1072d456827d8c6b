#include "fleet/hub/saved.h"

#include "fleet/protocol/layouts.h"

#define DOCUMENT "fleet"
#define SAVED_VERSION 1

struct saved_step {
	uint32_t cycle, action, sample_shift;
	int64_t time_ns;
	const struct symbol *group;
	struct slice evidence, outcome;
	point_name_list enabled, disabled;
};

struct saved {
	uint32_t version;
	uint64_t generation, forgotten_steps;
	VEC(struct target_order) targets;
	VEC(struct chosen_point) choices;
	named_point_list enabled;
	VEC(struct saved_step) steps;
};

static const struct layout_member point_name_members[] = {
	AS(point_name, service, NAME),
	AS(point_name, name, NAME),
	AS(point_name, is_variable, BOOL),
	AS(point_name, is_kernel, BOOL),
};
static const struct layout point_name_layout = LAYOUT(point_name);

static const struct layout_member saved_step_members[] = {
	AS(saved_step, cycle, 32_BITS),
	AS(saved_step, action, 32_BITS),
	AS(saved_step, sample_shift, 32_BITS),
	AS(saved_step, time_ns, 64_BITS),
	AS(saved_step, group, NAME),
	AS(saved_step, evidence, BYTES),
	AS(saved_step, outcome, BYTES),
	LIST(saved_step, enabled, point_name_layout),
	LIST(saved_step, disabled, point_name_layout),
};
static const struct layout saved_step_layout = LAYOUT(saved_step);

static const struct layout_member target_order_members[] = {
	AS(target_order, process.name, NAME), AS(target_order, process.port, 32_BITS),
	AS(target_order, host, NAME),         AS(target_order, origin, 32_BITS),
	AS(target_order, until_ns, 64_BITS),
};
static const struct layout target_order_layout = LAYOUT(target_order);

static const struct layout_member chosen_point_members[] = {
	AS(chosen_point, point.kind, 32_BITS),
	AS(chosen_point, point.service, NAME),
	AS(chosen_point, point.name, NAME),
	AS(chosen_point, choice, 32_BITS),
};
static const struct layout chosen_point_layout = LAYOUT(chosen_point);

static const struct layout_member saved_members[] = {
	AS(saved, version, 32_BITS),
	AS(saved, generation, 64_BITS),
	AS(saved, forgotten_steps, 64_BITS),
	LIST(saved, targets, target_order_layout),
	LIST(saved, choices, chosen_point_layout),
	LIST(saved, enabled, named_point_layout),
	LIST(saved, steps, saved_step_layout),
};
static const struct layout saved_layout = LAYOUT(saved);

static char *text_of(struct slice text)
{
	char *copy = NEW(char, text.length + 1);
	return text.length ? memcpy(copy, text.data, text.length) : copy;
}

static void copy_names(const point_name_list *saved, point_name_list *out)
{
	vec_for_each(name, saved) {
		if (name->service && name->name)
			vec_push(out, *name);
	}
}

static void restore_step(const struct saved_step *saved, struct lineage *lineage)
{
	struct step step = {
		.cycle = saved->cycle,
		.time_ns = saved->time_ns,
		.action = MIN(saved->action, STEP_END),
		.group = saved->group,
		.evidence = text_of(saved->evidence),
		.outcome = saved->outcome.length ? text_of(saved->outcome) : NULL,
		.sample_shift = MIN(saved->sample_shift, SAMPLE_SHIFT_MAX),
	};
	copy_names(&saved->enabled, &step.enabled);
	copy_names(&saved->disabled, &step.disabled);
	lineage_add(lineage, step);
}

static void restore(struct hub *hub, const struct saved *saved, struct lineage *lineage)
{
	hub->generation = saved->generation;
	vec_for_each(target, &saved->targets) {
		if (target->origin <= TARGET_CALLED)
			vec_push(&hub->targets, *target);
	}
	vec_for_each(chosen, &saved->choices) {
		if (named_point_is_whole(chosen->point) && chosen->choice <= POINT_KEPT_OFF)
			vec_push(&hub->board.choices, *chosen);
	}
	vec_for_each(point, &saved->enabled)
		vec_push(&hub->board.enabled, *point);
	lineage->forgotten = saved->forgotten_steps;
	vec_for_each(step, &saved->steps)
		restore_step(step, lineage);
}

int saved_load(struct hub *hub, struct lineage *lineage, struct error *err)
{
	struct buffer bytes = { 0 };
	struct saved saved = { 0 };
	int rc = store_get_document(hub->store, DOCUMENT, &bytes, err);
	bool is_whole = !rc && codec_decode(&saved_layout, buffer_slice(&bytes), &saved);
	if (saved.version > SAVED_VERSION)
		rc = error_set(err, -EPROTO,
		               "a newer Pythia has saved the fleet's state, in version %u; this "
		               "one reads %d",
		               saved.version, SAVED_VERSION);
	else if (is_whole)
		restore(hub, &saved, lineage);
	else if (!rc)
		rc = error_set(err, -EBADMSG, "the fleet's state in the store is damaged");
	codec_free(&saved_layout, &saved);
	buffer_free(&bytes);
	return rc == -ENOENT ? 0 : rc;
}

static struct saved_step describe_step(const struct step *step)
{
	struct saved_step saved = {
		.cycle = step->cycle,
		.action = step->action,
		.sample_shift = step->sample_shift,
		.time_ns = step->time_ns,
		.group = step->group,
		.evidence = slice_of(step->evidence ?: ""),
		.outcome = slice_of(step->outcome ?: ""),
	};
	copy_names(&step->enabled, &saved.enabled);
	copy_names(&step->disabled, &saved.disabled);
	return saved;
}

static void encode(const struct hub *hub, struct buffer *out)
{
	const struct lineage *lineage = &hub->report.instrumentation->lineage;
	struct saved saved = { SAVED_VERSION, hub->generation,
		               .forgotten_steps = lineage->forgotten };
	vec_for_each(target, &hub->targets)
		vec_push(&saved.targets, *target);
	vec_for_each(chosen, &hub->board.choices)
		vec_push(&saved.choices, *chosen);
	vec_for_each(point, &hub->board.enabled)
		vec_push(&saved.enabled, *point);
	vec_for_each(step, &lineage->steps)
		vec_push(&saved.steps, describe_step(step));
	codec_encode(&saved_layout, &saved, out);
	codec_free(&saved_layout, &saved);
}

int saved_update(struct hub *hub, struct error *err)
{
	struct buffer bytes = { 0 };
	pthread_mutex_lock(&hub->board.lock);
	uint64_t changes = hub->board.changes;
	if (changes != hub->saved_changes)
		encode(hub, &bytes);
	pthread_mutex_unlock(&hub->board.lock);
	int rc = bytes.length ? store_put_document(hub->store, DOCUMENT, buffer_slice(&bytes), err)
	                      : 0;
	hub->saved_changes = rc ? hub->saved_changes : changes;
	buffer_free(&bytes);
	return rc;
}
