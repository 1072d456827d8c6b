#include "report/json/clusters.h"
#include "report/json/parts.h"
#include "report/json/patterns.h"
#include "report/wording.h"

#define STACK_MAX 128

static void write_figures(struct json_writer *json, const char *key, struct figures figures)
{
	json_write_object(json, key);
	json_write_double(json, "before", figures.before);
	json_write_double(json, "after", figures.after);
	json_write_object_end(json);
}

static void write_times(struct json_writer *json, struct figures time_ns)
{
	json_write_time(json, "before_us", time_ns.before);
	json_write_time(json, "after_us", time_ns.after);
}

/* A link goes under its callee, as a finding's does where only one link is slow. */
static void write_place(struct json_writer *json, struct place place)
{
	json_write_frame(json, place_far_end(place));
	json_write_link(json, place);
}

static void write_change(struct json_writer *json, const char *key,
                         const struct structure_change *change)
{
	struct buffer sentence = { 0 };
	wording_structure(&sentence, change);
	json_write_object(json, key);
	json_write_string(json, "kind", structure_kind_name(change->kind));
	json_write_slice(json, "summary", buffer_slice(&sentence));
	json_write_frame_object(json, "caller", change->caller);
	write_place(json, change->call);
	write_figures(json, "calls", change->calls);
	write_figures(json, "share", change->share);
	write_figures(json, "overlap", change->overlap);
	json_write_time(json, "change_us", change->time_ns);
	json_write_double(json, "p_value", change->p_value);
	json_write_object_end(json);
	buffer_free(&sentence);
}

void json_write_regression(struct json_writer *json, const struct regression *regression)
{
	write_times(json, regression->time_ns);
	json_write_string(json, "extent", regression_extent_name(regression->extent));
	json_write_int(json, "place_count", (int64_t)regression->place_count);
	write_figures(json, "requests", regression->requests);
	json_write_time(json, "usual_latency_us", regression->usual_latency_ns);
	json_write_double(json, "hit_share", regression->hit_share);
	json_write_time(json, "hit_us", regression->hit_ns);
	json_write_double(json, "p_value", regression->p_value);
	if (regression->structure.kind)
		write_change(json, "structure", &regression->structure);
	else
		json_write_null(json, "structure");
}

static void write_side(struct json_writer *json, const char *key, const struct side_summary *side)
{
	json_write_object(json, key);
	json_write_symbol(json, "name", side->name);
	json_write_symbol(json, "description", side->description);
	json_write_latency(json, &side->latency);
	json_write_int(json, "errors", (int64_t)side->errors);
	json_write_double(json, "error_rate", side->error_rate);
	json_write_object_end(json);
}

static void write_groups(struct json_writer *json, const struct comparison *comparison)
{
	json_write_array(json, "groups");
	vec_for_each(group, &comparison->groups) {
		json_write_object(json, NULL);
		json_write_symbol(json, "name", group->name);
		write_figures(json, "count", group->count);
		write_figures(json, "share", group->share);
		write_times(json, group->mean_ns);
		json_write_time(json, "mix_us", group->mix_ns);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_stack(struct json_writer *json, const struct comparison *comparison,
                        uint32_t context)
{
	VEC(struct frame) frames = { 0 }; /* innermost first */
	for (; context != CALLER_NONE; context = comparison->callers.items[context].parent)
		vec_push(&frames, comparison->callers.items[context].frame);
	size_t count = MIN(frames.count, STACK_MAX);
	json_write_array(json, "stack");
	for (size_t i = 1; i <= count; i++)
		json_write_symbol(json, NULL, frames.items[frames.count - i].name);
	json_write_array_end(json);
	json_write_array(json, "stack_services");
	for (size_t i = 1; i <= count; i++)
		json_write_symbol(json, NULL, frames.items[frames.count - i].service);
	json_write_array_end(json);
	json_write_int(json, "stack_omitted", (int64_t)(frames.count - count));
	vec_free(&frames);
}

static void write_differences(struct json_writer *json, const struct comparison *comparison)
{
	json_write_array(json, "differences");
	vec_for_each(difference, &comparison->differences) {
		json_write_object(json, NULL);
		write_place(json, difference->place);
		write_times(json, difference->time_ns);
		json_write_time(json, "change_us", figures_change(difference->time_ns));
		write_stack(json, comparison, difference->context);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_call_tree(struct json_writer *json, const struct comparison *comparison)
{
	json_write_array(json, "call_tree");
	vec_for_each(path, &comparison->call_tree) {
		json_write_object(json, NULL);
		json_write_frame(json, path->frame);
		json_write_index(json, "parent", path->parent);
		write_times(json, path->time_ns);
		json_write_object(json, "own");
		write_times(json, path->own_ns);
		json_write_object_end(json);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

static void write_notes(struct json_writer *json, const char *key, const side_note_list *notes)
{
	json_write_array(json, key);
	vec_for_each(note, notes) {
		json_write_object(json, NULL);
		write_place(json, note->place);
		json_write_symbol(json, "group", note->group);
		write_times(json, note->time_ns);
		json_write_double(json, "hit_share", note->hit_share);
		json_write_double(json, "p_value", note->p_value);
		json_write_object_end(json);
	}
	json_write_array_end(json);
}

void json_write_comparison(struct json_writer *json, const struct comparison *comparison)
{
	json_write_object(json, "comparison");
	json_write_string(json, "division", division_name(comparison->division));
	json_write_bool(json, "by_latency", comparison->is_circular);
	write_side(json, "before", &comparison->before);
	write_side(json, "after", &comparison->after);
	json_write_int(json, "left_out", (int64_t)comparison->left_out);
	json_write_bool(json, "fails_more", comparison->fails_more);
	json_write_double(json, "failures_p_value", comparison->failures_p_value);

	json_write_time(json, "gap_us", comparison->gap_ns);
	json_write_time(json, "mix_us", comparison->mix_ns);
	json_write_time(json, "rest_us", comparison->rest_ns);
	json_write_time(json, "margin_us", comparison->margin_ns);
	json_write_bool(json, "mix_changed", comparison->mix_changed);
	write_groups(json, comparison);
	write_differences(json, comparison);
	write_call_tree(json, comparison);

	json_write_array(json, "structure");
	vec_for_each(change, &comparison->structure)
		write_change(json, NULL, change);
	json_write_array_end(json);
	write_notes(json, "improvements", &comparison->improvements);
	write_notes(json, "off_path", &comparison->off_path);
	json_write_patterns(json, &comparison->patterns);
	json_write_clusters(json, &comparison->clusters);
	json_write_object_end(json);
}
