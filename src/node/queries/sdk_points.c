#include "node/queries/sdk_points.h"

static bool is_listed_span(const struct point *point)
{
	return point->kind == POINT_SPAN && !point->is_found && !point->is_call;
}

static const struct point *span_before(const struct observation *observation,
                                       const struct point *variable)
{
	const struct point *best = NULL;
	for (size_t i = 0; i < observation->point_count; i++) {
		const struct point *point = &observation->points[i];
		if (is_listed_span(point) && point->service == variable->service &&
		    point->file == variable->file && point->line <= variable->line &&
		    (!best || point->line > best->line))
			best = point;
	}
	return best;
}

static void add_variable(const struct observation *observation, const struct point *variable,
                         bool to_be_sure, struct catalogue *catalogue)
{
	const struct point *likeliest = to_be_sure ? NULL : span_before(observation, variable);
	for (size_t i = 0; i < observation->point_count; i++) {
		const struct point *point = &observation->points[i];
		if (likeliest ? point == likeliest
		              : is_listed_span(point) && point->service == variable->service)
			catalogue_add_export(catalogue,
			                     catalogue_add(catalogue, point->name, point->service),
			                     variable->name);
	}
}

void sdk_points_list(const struct observation *observation, bool to_be_sure,
                     struct catalogue *catalogue)
{
	for (size_t i = 0; i < observation->point_count; i++) {
		const struct point *point = &observation->points[i];
		if (is_listed_span(point))
			catalogue_add(catalogue, point->name, point->service);
		else if (point->kind == POINT_VARIABLE && point->file)
			add_variable(observation, point, to_be_sure, catalogue);
	}
}
