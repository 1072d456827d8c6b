/* Folded stacks: "root;child;leaf 123", with the leaf's own critical-path time in microseconds. */
#include "base/units.h"
#include "formats/writers/profile.h"
#include "formats/writers/writers.h"

/* The format has no escapes. A semicolon would start a frame, and a name that ends in a number,
 * such as "HTTP 404", would be read as a count of a differential flame graph. */
static const char *defuse(struct arena *arena, const char *frame)
{
	char *text = arena_string(arena, slice_of(frame));
	for (char *semicolon = text; (semicolon = strchr(semicolon, ';'));)
		*semicolon = ',';
	char *space = strrchr(text, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return text;
}

static void put_stack(FILE *out, const struct profile *profile, const struct profile_context *leaf)
{
	const char *frames[PROFILE_MAX_DEPTH + 1];
	size_t depth = 0;
	for (uint32_t at = leaf - profile->contexts.items; at != PROFILE_NO_CALLER;) {
		const struct profile_context *context = &profile->contexts.items[at];
		frames[depth++] = profile->frames.items[context->frame];
		at = context->caller;
	}
	while (depth--) {
		fputs(frames[depth], out);
		putc(depth ? ';' : ' ', out);
	}
	fprintf(out, "%.0f\n", leaf->own_ns / NS_PER_US);
}

void write_folded(FILE *out, const struct trace *traces, size_t count)
{
	struct profile profile = profile_build(traces, count);
	vec_for_each(frame, &profile.frames)
		*frame = defuse(&profile.arena, *frame);
	vec_for_each(context, &profile.contexts) {
		if (context->own_ns > 0)
			put_stack(out, &profile, context);
	}
	profile_free(&profile);
}
