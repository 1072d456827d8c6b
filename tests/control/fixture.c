#include "control/fixture.h"

struct frame fixture_frame(char letter)
{
	return (struct frame){ SYMBOL("web"), symbol_intern((struct slice){ &letter, 1 }) };
}

struct points fixture_points(const char *letters)
{
	size_t count = strlen(letters);
	struct point *list = NEW(struct point, count);
	for (size_t i = 0; i < count; i++) {
		struct frame frame = fixture_frame(letters[i]);
		list[i] = (struct point){ .service = frame.service,
			                  .name = frame.name,
			                  .skeleton = !i };
	}
	struct points points = { 0 };
	struct config config = config_default();
	points_extend(&points, list, count, &config);
	free(list);
	return points;
}

point_set fixture_set(struct points *points, const char *letters)
{
	point_set set = { 0 };
	for (; *letters; letters++)
		point_set_add(&set, points_find_operation(points, fixture_frame(*letters)));
	return set;
}

struct trace fixture_trace(const char *outline, struct arena *arena)
{
	struct resource *resource = ARENA_NEW(arena, struct resource, 1);
	*resource = (struct resource){ .service = SYMBOL("web") };
	struct trace trace = { .spans = ARENA_NEW(arena, struct span, strlen(outline)),
		               .weight = 1 };
	uint32_t parent = SPAN_NONE;
	for (; *outline; outline++) {
		if (*outline == '(')
			parent = trace.span_count - 1;
		else if (*outline == ')')
			parent = trace.spans[parent].parent;
		else
			trace.spans[trace.span_count++] = (struct span){
				.name = fixture_frame(*outline).name,
				.resource = resource,
				.parent = parent,
			};
	}
	trace_count_descendants(&trace);
	return trace;
}
