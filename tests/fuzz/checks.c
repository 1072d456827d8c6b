#include "fuzz/checks.h"

#include "base/text.h"
#include "formats/json/parser.h"
#include "trace/critical_path.h"
#include "trace/skew.h"
#include "trace/slack.h"

static void check_attributes(struct attributes attributes, size_t depth)
{
	assert(depth <= VALUE_MAX_DEPTH + 1);
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *item = &attributes.items[i];
		assert(depth || item->key);
		if (item->type == VALUE_STRING)
			assert(utf8_is_valid(attribute_slice(item)) && !item->text[item->length]);
		if (item->type == VALUE_ARRAY || item->type == VALUE_MAP)
			check_attributes((struct attributes){ item->members, item->length },
			                 depth + 1);
	}
}

static void check_span(const struct trace *trace, uint32_t index)
{
	const struct span *span = &trace->spans[index];
	assert(span->name && span->resource && span->resource->service);
	assert(span->kind <= SPAN_KIND_CONSUMER && span->status <= SPAN_STATUS_ERROR);
	assert(0 <= span->start_ns && span->start_ns <= span->end_ns);
	assert(span->end_ns <= TIME_MAX_NS);
	assert(span->parent == SPAN_NONE || span->parent < index);
	assert(span->descendants < trace->span_count - index);
	span_for_each_child(child, trace, index)
		assert(trace->spans[child].parent == index);
}

static void check_path(const struct trace *trace)
{
	struct critical_path path = { 0 };
	critical_path_find(&path, trace, 0);
	int64_t reached_ns = trace->spans->start_ns;
	vec_for_each(segment, &path.segments) {
		assert(segment->start_ns == reached_ns && segment->duration_ns >= 0);
		reached_ns += segment->duration_ns;
	}
	assert(reached_ns == trace->spans->end_ns);
	critical_path_add_side_branches(&path, trace);
	critical_path_free(&path);
	free(slack_find(trace));
}

void check_traces(struct trace_set *set)
{
	vec_for_each(trace, &set->traces) {
		assert(trace->span_count && trace->weight >= 1);
		for (uint32_t i = 0; i < trace->span_count; i++) {
			check_span(trace, i);
			check_attributes(trace->spans[i].attributes, 0);
		}
	}
	struct skew skew = { 0 };
	skew_correct(set->traces.items, set->traces.count, &skew);
	skew_free(&skew);
	vec_for_each(trace, &set->traces) {
		for (uint32_t i = 0; i < trace->span_count; i++)
			check_span(trace, i);
		check_path(trace);
	}
}

void check_json(struct buffer *text)
{
	memset(buffer_reserve(text, JSON_PADDING), 0, JSON_PADDING);
	struct json_parser *parser = json_parser_new();
	for (struct slice rest = buffer_slice(text); rest.length;) {
		struct json root;
		const char *flaw = json_parse(parser, slice_cut(&rest, '\n'), &root);
		assert(!flaw);
	}
	json_parser_free(parser);
}

void check_round_trip(const struct layout *layout, const void *message)
{
	struct buffer first = { 0 }, second = { 0 };
	void *copy = memory_alloc(1, layout->size);
	codec_encode(layout, message, &first);
	bool is_whole = codec_decode(layout, buffer_slice(&first), copy);
	codec_encode(layout, copy, &second);
	assert(is_whole && slice_equals(buffer_slice(&first), buffer_slice(&second)));
	codec_free(layout, copy);
	free(copy);
	buffer_free(&first);
	buffer_free(&second);
}
