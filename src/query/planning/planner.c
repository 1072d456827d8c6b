#include "query/planning/planner.h"

void planner_fail(struct planner *planner, struct extent place, const char *format, ...)
{
	if (planner->has_failed)
		return;
	va_list arguments;
	va_start(arguments, format);
	query_fail(planner->err, place, "%s", arena_vprintf(planner->scratch, format, arguments));
	va_end(arguments);
	planner->has_failed = true;
}

void planner_doubt(struct planner *planner, struct extent place, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *message = arena_vprintf(planner->scratch, format, arguments);
	va_end(arguments);
	if (planner->catalogue->is_live)
		warnings_add(&planner->plan->warnings, "so far, %s", message);
	else
		planner_fail(planner, place, "%s", message);
}
