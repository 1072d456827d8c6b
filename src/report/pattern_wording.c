#include "report/pattern_wording.h"

#include "base/text.h"

#define VALUE_BYTES_MAX 80

const char *wording_relation(enum item_relation relation)
{
	static const char *const signs[] = {
		[RELATION_EQUAL] = "=",
		[RELATION_BELOW] = "<",
		[RELATION_AT_LEAST] = ">=",
	};
	return signs[relation];
}

/* The service is left out where it is the one just named. */
static void append_frame(struct buffer *out, struct frame frame, const struct symbol *named)
{
	if (frame.service != named)
		buffer_printf(out, "%s's ", frame.service->text);
	buffer_printf(out, "%s", frame.name ? frame.name->text : "process");
}

static void append_calls(struct buffer *out, struct frame caller, const struct frame *calls,
                         size_t count)
{
	append_frame(out, caller, NULL);
	for (size_t i = 0; i < count; i++) {
		buffer_printf(out, "%s", i ? ", then " : " calls ");
		append_frame(out, calls[i], i ? calls[i - 1].service : caller.service);
	}
}

static void append_attribute(struct buffer *out, const struct pattern_item *item)
{
	struct slice shown = utf8_truncate(slice_of(item->value), VALUE_BYTES_MAX);
	buffer_printf(out, " has %s%s%.*s%s", item->key->text, wording_relation(item->relation),
	              SLICE_ARGS(shown), item->value[shown.length] ? "..." : "");
}

void wording_item(struct buffer *out, const struct pattern_item *item)
{
	if (item->call_count) {
		append_calls(out, item->operation, item->calls, item->call_count);
		return;
	}
	if (item->caller_count) {
		append_calls(out, item->callers[item->caller_count - 1], &item->operation, 1);
		return;
	}
	append_frame(out, item->operation, NULL);
	if (item->kind == ITEM_ATTRIBUTE)
		append_attribute(out, item);
	else if (item->kind == ITEM_WAIT)
		buffer_printf(out, " waits (%s)", wait_name(item->wait));
	else
		buffer_printf(out, " %s", item->kind == ITEM_FAILURE ? "fails" : "runs");
}

void wording_pattern(struct buffer *out, const struct frequent_pattern *pattern)
{
	for (size_t i = 0; i < pattern->item_count; i++) {
		buffer_printf(out, "%s", i ? ", and " : "");
		wording_item(out, &pattern->items[i]);
	}
}
