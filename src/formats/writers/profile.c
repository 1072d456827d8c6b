#include "formats/writers/profile.h"

#include "base/map.h"
#include "base/text.h"
#include "trace/critical_path.h"

struct builder {
	struct profile profile;
	struct map frames; /* from (service, operation); (0, 0) is the frame for what is too deep */
	struct map contexts; /* from (caller, frame) */
	struct critical_path path;
	VEC(uint32_t) context_of_span;
};

static const char *frame_text(struct arena *arena, const struct symbol *service,
                              const struct symbol *operation)
{
	if (!operation)
		return arena_printf(arena, "(calls more than %d deep)", PROFILE_MAX_DEPTH);
	struct buffer text = { 0 };
	text_escape(&text, symbol_slice(service));
	buffer_append_char(&text, ':');
	text_escape(&text, symbol_slice(operation));
	const char *copy = arena_string(arena, buffer_slice(&text));
	buffer_free(&text);
	return copy;
}

static uint32_t find_frame(struct builder *builder, const struct symbol *service,
                           const struct symbol *operation)
{
	struct profile *profile = &builder->profile;
	size_t fresh = profile->frames.count;
	uint32_t frame =
		map_get_or_add(&builder->frames, (uintptr_t)service, (uintptr_t)operation, fresh);
	if (frame == fresh)
		vec_push(&profile->frames, frame_text(&profile->arena, service, operation));
	return frame;
}

static uint32_t find_context(struct builder *builder, uint32_t caller, const struct span *span)
{
	struct profile *profile = &builder->profile;
	uint32_t depth =
		caller < profile->contexts.count ? profile->contexts.items[caller].depth : 0;
	if (depth > PROFILE_MAX_DEPTH)
		return caller;
	uint32_t frame = depth < PROFILE_MAX_DEPTH
	                         ? find_frame(builder, span->resource->service, span->name)
	                         : find_frame(builder, NULL, NULL);

	size_t fresh = profile->contexts.count;
	uint32_t context = map_get_or_add(&builder->contexts, caller, frame, fresh);
	if (context == fresh)
		vec_push(&profile->contexts,
		         (struct profile_context){ caller, frame, depth + 1, 0 });
	return context;
}

static void add_trace(struct builder *builder, const struct trace *trace)
{
	uint32_t *context_of = vec_reserve(&builder->context_of_span, trace->span_count);
	critical_path_find(&builder->path, trace, 0);
	/* The path enters a span by its first segment, and its parent before that. */
	vec_for_each(segment, &builder->path.segments) {
		const struct span *span = &trace->spans[segment->span];
		if (segment->after == SPAN_NONE) {
			uint32_t caller =
				segment->span ? context_of[span->parent] : PROFILE_NO_CALLER;
			context_of[segment->span] = find_context(builder, caller, span);
		}
		builder->profile.contexts.items[context_of[segment->span]].own_ns +=
			(double)segment->duration_ns * trace->weight;
	}
}

struct profile profile_build(const struct trace *traces, size_t count)
{
	struct builder builder = { 0 };
	for (size_t i = 0; i < count; i++)
		add_trace(&builder, &traces[i]);
	map_free(&builder.frames);
	map_free(&builder.contexts);
	critical_path_free(&builder.path);
	vec_free(&builder.context_of_span);
	return builder.profile;
}

void profile_free(struct profile *profile)
{
	vec_free(&profile->frames);
	vec_free(&profile->contexts);
	arena_free(&profile->arena);
}
