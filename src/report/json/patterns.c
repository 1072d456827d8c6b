#include "report/json/patterns.h"

#include "report/json/parts.h"
#include "report/pattern_wording.h"

static void write_frames(struct json_writer *json, const char *key, const struct frame *frames,
                         size_t count)
{
	json_write_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_write_frame_object(json, NULL, frames[i]);
	json_write_array_end(json);
}

static void write_item(struct json_writer *json, const struct pattern_item *item)
{
	static const char *const kinds[] = {
		[ITEM_CALL] = "call", [ITEM_FAILURE] = "failure",   [ITEM_ATTRIBUTE] = "attribute",
		[ITEM_WAIT] = "wait", [ITEM_SEQUENCE] = "sequence",
	};
	json_write_object(json, NULL);
	json_write_string(json, "kind", kinds[item->kind]);
	struct buffer text = { 0 };
	wording_item(&text, item);
	json_write_slice(json, "text", buffer_slice(&text));
	buffer_free(&text);
	json_write_frame(json, item->operation);
	if (item->kind == ITEM_CALL)
		write_frames(json, "callers", item->callers, item->caller_count);
	if (item->kind == ITEM_SEQUENCE)
		write_frames(json, "calls", item->calls, item->call_count);
	if (item->kind == ITEM_WAIT)
		json_write_string(json, "wait", wait_name(item->wait));
	if (item->kind == ITEM_ATTRIBUTE) {
		json_write_symbol(json, "key", item->key);
		json_write_string(json, "relation", wording_relation(item->relation));
		json_write_string(json, "value", item->value);
	}
	json_write_object_end(json);
}

static void write_items(struct json_writer *json, const char *key, const struct pattern_item *items,
                        size_t count)
{
	json_write_array(json, key);
	for (size_t i = 0; i < count; i++)
		write_item(json, &items[i]);
	json_write_array_end(json);
}

static void write_support(struct json_writer *json, const char *key, struct support support)
{
	json_write_object(json, key);
	json_write_int(json, "count", (int64_t)support.count);
	json_write_int(json, "of", (int64_t)support.total);
	json_write_object_end(json);
}

static void write_pattern(struct json_writer *json, const struct frequent_pattern *pattern)
{
	static const char *const classes[] = {
		[PATTERN_ONLY_AFTER] = "only_after",
		[PATTERN_ONLY_BEFORE] = "only_before",
		[PATTERN_DIFFERENT_RATES] = "different_rates",
	};
	struct buffer text = { 0 };
	wording_pattern(&text, pattern);
	json_write_object(json, NULL);
	json_write_string(json, "class", classes[pattern->category]);
	json_write_symbol(json, "group", pattern->group);
	json_write_slice(json, "text", buffer_slice(&text));
	write_items(json, "items", pattern->items, pattern->item_count);
	write_items(json, "companions", pattern->companions, pattern->companion_count);
	write_support(json, "before", pattern->before);
	write_support(json, "after", pattern->after);
	json_write_double(json, "p_value", pattern->p_value);
	json_write_double(json, "q_value", pattern->q_value);
	json_write_time(json, "extra_us", pattern->extra_ns);
	json_write_time(json, "explained_us", pattern->explained_ns);
	json_write_int(json, "folded", (int64_t)pattern->folded);
	json_write_int(json, "other_groups", (int64_t)pattern->other_groups);
	json_write_string(json, "example", pattern->example.text);
	json_write_object_end(json);
	buffer_free(&text);
}

static void write_search(struct json_writer *json, const struct mined_patterns *patterns)
{
	static const struct {
		enum pattern_cut cut;
		const char *name;
	} cuts[] = {
		{ CUT_REQUESTS, "requests" },
		{ CUT_ITEMS, "items" },
		{ CUT_CONJUNCTIONS, "conjunctions" },
		{ CUT_LIST, "list" },
	};
	json_write_object(json, "pattern_search");
	json_write_int(json, "requests", (int64_t)patterns->request_count);
	json_write_int(json, "items", (int64_t)patterns->item_count);
	json_write_int(json, "tried", (int64_t)patterns->tried);
	json_write_array(json, "cut");
	for (size_t i = 0; i < ARRAY_LEN(cuts); i++) {
		if (patterns->cuts & cuts[i].cut)
			json_write_string(json, NULL, cuts[i].name);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

void json_write_patterns(struct json_writer *json, const struct mined_patterns *patterns)
{
	json_write_array(json, "patterns");
	vec_for_each(pattern, &patterns->found)
		write_pattern(json, pattern);
	json_write_array_end(json);
	write_search(json, patterns);
}
