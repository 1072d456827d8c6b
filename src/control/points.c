#include "control/points.h"

_Static_assert(POINT_NONE == MAP_MISSING, "a failed lookup gives no point");

/* An expectation or accepted variance can be honoured only if the points that it names record. */
static bool is_needed_by(const struct config *config, const struct point *point)
{
	bool is_span = point->kind == POINT_SPAN;
	vec_for_each(expectation, &config->expectations) {
		if (is_span ? patterns_name_point(&expectation->path, point->service, point->name)
		            : expectation->by == point->name)
			return true;
	}
	return is_span && patterns_name_point(&config->ignored, point->service, point->name);
}

static uint32_t find(const struct points *points, enum point_kind kind,
                     const struct symbol *service, const struct symbol *name)
{
	return map_get(&points->index, service->hash + kind, name->hash);
}

static uint32_t find_original(struct points *points, const struct point *point, uint32_t index)
{
	uint64_t place =
		point->file ? hash_pair(point->file->hash, point->line) : point->service->hash;
	return map_get_or_add(&points->by_source, place + point->kind, point->name->hash, index);
}

/* Only a pin that names the kernel means its points: '*' is for the program's. */
static bool pins_kernel_point(const struct config *config, const struct point *point)
{
	vec_for_each(glob, &config->pinned) {
		if (slice_starts_with(symbol_slice(*glob), KERNEL_SERVICE ":") &&
		    globs_name_point(&(glob_list){ .items = glob, .count = 1 }, point->service,
		                     point->name))
			return true;
	}
	return false;
}

static void list_kernel_points(struct points *points, const struct config *config)
{
	points->kernel.count = points->pinned_kernel.count = 0;
	for (uint32_t index = 0; index < points->all.count; index++) {
		const struct point_state *state = &points->all.items[index];
		if (state->point.kind != POINT_KERNEL || state->banned)
			continue;
		point_set_add(&points->kernel, index);
		if (pins_kernel_point(config, &state->point))
			point_set_add(&points->pinned_kernel, index);
	}
}

static void follow_config(struct point_state *state, const struct config *config)
{
	const struct point *point = &state->point;
	bool is_pinned = globs_name_point(&config->pinned, point->service, point->name) ||
	                 is_needed_by(config, point);
	state->is_ruled_out =
		!point->skeleton && globs_name_point(&config->banned, point->service, point->name);
	state->banned = state->is_ruled_out || point->is_withdrawn;
	state->fixed =
		point->skeleton || (is_pinned && !state->banned && point->kind != POINT_KERNEL);
}

void points_reconsider(struct points *points, const struct config *config)
{
	vec_for_each(state, &points->all)
		follow_config(state, config);
	list_kernel_points(points, config);
}

void points_extend(struct points *points, const struct point *list, size_t count,
                   const struct config *config)
{
	for (size_t index = 0; index < points->all.count; index++) {
		points->all.items[index].banned =
			points->all.items[index].is_ruled_out || list[index].is_withdrawn;
		points->all.items[index].point.is_withdrawn = list[index].is_withdrawn;
		points->all.items[index].point.records_per_s = list[index].records_per_s;
	}
	for (uint32_t index = points->all.count; index < count; index++) {
		const struct point *point = &list[index];
		struct point_state state = {
			.point = *point,
			.on = point->skeleton,
			.original = find_original(points, point, index),
		};
		follow_config(&state, config);
		vec_push(&points->all, state);

		uint64_t key = point->service->hash + point->kind;
		map_set(&points->index, key, point->name->hash, index);
		if (point->kind == POINT_SPAN)
			map_get_or_add(&points->index, key,
			               naming_template(&points->naming, point->name)->hash, index);
	}
	list_kernel_points(points, config);
}

void points_free(struct points *points)
{
	vec_free(&points->all);
	vec_free(&points->kernel);
	vec_free(&points->pinned_kernel);
	map_free(&points->index);
	map_free(&points->by_source);
	naming_free(&points->naming);
}

uint32_t points_find_operation(struct points *points, struct frame frame)
{
	if (!frame.name)
		return POINT_NONE;
	uint32_t point = find(points, POINT_SPAN, frame.service, frame.name);
	if (point != POINT_NONE)
		return point;
	return find(points, POINT_SPAN, frame.service,
	            naming_template(&points->naming, frame.name));
}

uint32_t points_find_variable(const struct points *points, const struct symbol *service,
                              const struct symbol *name)
{
	return find(points, POINT_VARIABLE, service, name);
}

uint32_t points_find_source(struct points *points, const struct span *span,
                            const struct attribute *attribute)
{
	if (span->flags & SPAN_KERNEL)
		return POINT_NONE;
	const struct symbol *service = span->resource->service;
	return attribute ? points_find_variable(points, service, attribute->key)
	                 : points_find_operation(points, (struct frame){ service, span->name });
}

size_t points_count(const struct points *points, const point_set *set)
{
	point_set originals = { 0 };
	vec_for_each(point, set)
		point_set_add(&originals, points->all.items[*point].original);
	size_t count = originals.count;
	vec_free(&originals);
	return count;
}

bool points_any_switchable(const struct points *points)
{
	vec_for_each(state, &points->all) {
		if (point_is_switchable(state) && !state->point.is_found)
			return true;
	}
	return false;
}

bool points_is_visible(const struct points *points, const point_set *view, uint32_t point)
{
	return point == POINT_NONE || points->all.items[point].fixed || point_set_has(view, point);
}

struct projection {
	struct points *points;
	const point_set *view;
};

static bool is_in_view(void *context, const struct span *span, const struct attribute *attribute)
{
	const struct projection *projection = context;
	return points_is_visible(projection->points, projection->view,
	                         points_find_source(projection->points, span, attribute));
}

struct trace points_project(struct points *points, const point_set *view, const struct trace *trace,
                            struct arena *arena)
{
	struct projection projection = { points, view };
	return trace_view(trace, is_in_view, &projection, arena);
}
