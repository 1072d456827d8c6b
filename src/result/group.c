#include "result/group.h"

void frame_describe(struct buffer *out, struct frame frame)
{
	buffer_printf(out, "%s's %s", frame.service->text, frame.name->text);
}

void place_describe(struct buffer *out, struct place place)
{
	if (place.callee.name)
		buffer_printf(out, "the link from %s to ", place.operation.service->text);
	frame_describe(out, place_far_end(place));
}
