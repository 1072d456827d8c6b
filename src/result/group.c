#include "result/group.h"

void place_describe(struct buffer *out, struct place place)
{
	struct frame named = place.callee.name ? place.callee : place.operation;
	if (place.callee.name)
		buffer_printf(out, "the link from %s to ", place.operation.service->text);
	buffer_printf(out, "%s's %s", named.service->text, named.name->text);
}
