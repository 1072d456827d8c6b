#include "trace/screen.h"

#include "trace/privacy.h"
#include "trace/sampling.h"
#include "trace/screen_keys.h"
#include "trace/screen_name.h"
#include "trace/screen_text.h"

struct screening {
	struct arena *arena;
	struct buffer path; /* the key in hand, after those of the maps around it */
	struct buffer text;
};

static void screening_free(struct screening *screening)
{
	buffer_free(&screening->path);
	buffer_free(&screening->text);
}

/* Returns the text itself if it has no hidden value in it. */
static struct slice screened_text(struct screening *screening, struct slice text)
{
	buffer_clear(&screening->text);
	if (!screen_labelled_values(&screening->text, text))
		return text;
	return (struct slice){ arena_string(screening->arena, buffer_slice(&screening->text)),
		               screening->text.length };
}

static struct attributes screened(struct screening *screening, struct attributes all,
                                  enum key_owner owner);

/* Returns whether it changed. VALUE_MAX_DEPTH bounds the recursion. */
static bool screen_value(struct screening *screening, struct attribute *attribute)
{
	const struct attribute before = *attribute;
	if (attribute->type == VALUE_STRING) {
		struct slice text = screened_text(screening, attribute_slice(attribute));
		attribute->text = text.data;
		attribute->length = text.length;
		return text.length && text.data != before.text;
	}
	if (attribute->type != VALUE_ARRAY && attribute->type != VALUE_MAP)
		return false;
	struct attributes members =
		screened(screening, (struct attributes){ before.members, before.length }, OF_OTHER);
	attribute->members = members.items;
	attribute->length = members.count;
	return members.items != before.members;
}

/* Adds the key to the path, and returns whether its value may stay. */
static bool enter(struct screening *screening, const struct symbol *key, enum key_owner owner)
{
	struct buffer *path = &screening->path;
	if (!key)
		return true;
	bool is_nested = path->length;
	if (is_nested)
		buffer_append_char(path, '.');
	buffer_append(path, symbol_slice(key));
	return !screen_drops(key->text, owner) && !(is_nested && privacy_redacts(path->data));
}

static struct attributes screened(struct screening *screening, struct attributes all,
                                  enum key_owner owner)
{
	struct attribute *copy = NULL;
	uint32_t count = 0;
	size_t path_length = screening->path.length;
	for (uint32_t i = 0; i < all.count; i++) {
		struct attribute attribute = all.items[i];
		bool stays = enter(screening, attribute.key, owner);
		if ((!stays || screen_value(screening, &attribute)) && !copy)
			copy = arena_duplicate(screening->arena, all.items, all.count,
			                       sizeof(*copy));
		if (stays && copy)
			copy[count] = attribute;
		count += stays;
		screening->path.length = path_length;
	}
	return (struct attributes){ copy ?: all.items, count };
}

struct attributes screen_resource(struct attributes attributes, struct arena *arena)
{
	if (!privacy_is_on())
		return attributes;
	struct screening screening = { .arena = arena };
	attributes = screened(&screening, attributes, OF_RESOURCE);
	screening_free(&screening);
	return attributes;
}

/* For a text that is an attribute only in some formats. NULL if it is hidden. */
static const char *screened_message(struct screening *screening, const char *text, const char *key,
                                    const char *other_key)
{
	if (!text || privacy_hides(key) || privacy_hides(other_key))
		return NULL;
	return screened_text(screening, slice_of(text)).data;
}

static bool is_fork_or_join(const struct span_event *event)
{
	return event->name &&
	       (strcmp(event->name, FORK_EVENT) == 0 || strcmp(event->name, JOIN_EVENT) == 0);
}

/* An event's name is often a whole line of a log. */
static void screen_events(struct screening *screening, struct span_extras *extras)
{
	struct span_event *kept =
		ARENA_NEW(screening->arena, struct span_event, extras->event_count);
	uint32_t count = 0;
	for (uint32_t i = 0; i < extras->event_count; i++) {
		struct span_event event = extras->events[i];
		bool is_own = is_fork_or_join(&event);
		if (!is_own && privacy_hides_all())
			continue;
		if (!is_own && event.name)
			event.name = screened_message(screening, event.name, "event", "message")
			                     ?: PRIVACY_PLACEHOLDER;
		event.attributes =
			screened(screening, event.attributes, is_own ? OF_FORK : OF_OTHER);
		kept[count++] = event;
	}
	extras->events = kept;
	extras->event_count = count;
}

static void screen_links(struct screening *screening, struct span_extras *extras)
{
	struct span_link *links = arena_duplicate(screening->arena, extras->links,
	                                          extras->link_count, sizeof(*links));
	for (uint32_t i = 0; i < extras->link_count; i++)
		links[i].attributes = screened(screening, links[i].attributes, OF_OTHER);
	extras->links = links;
}

/* The sampling threshold always stays. */
static const char *screened_trace_state(struct screening *screening, const char *state)
{
	const char *shown = screened_message(screening, state, "tracestate", "w3c.tracestate");
	struct slice threshold = state ? sampling_threshold(state) : (struct slice){ 0 };
	if (!threshold.length || (shown && sampling_threshold(shown).length))
		return shown;
	return arena_printf(screening->arena, "ot=th:%.*s", SLICE_ARGS(threshold));
}

static const struct span_extras *screened_extras(struct screening *screening,
                                                 const struct span_extras *original)
{
	struct span_extras *extras =
		arena_duplicate(screening->arena, original, 1, sizeof(*extras));
	extras->trace_state = screened_trace_state(screening, extras->trace_state);
	extras->status_message = screened_message(screening, extras->status_message,
	                                          "otel.status_description", "message");
	if (extras->event_count)
		screen_events(screening, extras);
	if (extras->link_count)
		screen_links(screening, extras);
	return extras;
}

bool screen_span(struct span *span, struct arena *arena, struct buffer *name)
{
	if (!privacy_is_on())
		return false;
	bool is_kernel = span->flags & SPAN_KERNEL;
	/* Pythia's own names come from the code, or from wire/public_type.h. */
	bool is_own = is_kernel || (span->resource && resource_is_traced_by_pythia(span->resource));
	buffer_clear(name);
	bool is_renamed = !is_own && screen_name(name, span);

	struct screening screening = { .arena = arena };
	span->attributes =
		screened(&screening, span->attributes, OF_SPAN | (is_kernel ? OF_KERNEL_SPAN : 0));
	if (span->extras)
		span->extras = screened_extras(&screening, span->extras);
	screening_free(&screening);
	return is_renamed;
}

void screen_batch(struct span_batch *batch, size_t first)
{
	struct buffer name = { 0 };
	for (size_t i = first; privacy_is_on() && i < batch->spans.count; i++) {
		struct span *span = &batch->spans.items[i];
		if (screen_span(span, &batch->arena, &name))
			span->name = symbol_intern(buffer_slice(&name));
	}
	buffer_free(&name);
}
