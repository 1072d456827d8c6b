#include "sketch.h"

#include "support/unit.h"

static uint64_t id_of(struct slice name)
{
	return name.length ? symbol_intern(name)->hash : 0;
}

static int64_t time_of(struct slice text)
{
	int64_t ns = 0;
	assert_true(slice_to_int(text, &ns));
	return ns;
}

static void read_head(struct span *span, struct slice head)
{
	struct slice ids = slice_cut(&head, ' ');
	if (memchr(ids.data, '>', ids.length))
		span->parent_id = id_of(slice_cut(&ids, '>'));
	span->id = id_of(ids);
	span->name = symbol_intern(ids);
	span->start_ns = time_of(slice_cut(&head, '-'));
	span->end_ns = time_of(head);
}

static void read_word(struct span *span, struct slice word)
{
	static const struct {
		const char *word;
		struct span sets;
	} words[] = {
		{ "server", { .kind = SPAN_KIND_SERVER } },
		{ "client", { .kind = SPAN_KIND_CLIENT } },
		{ "producer", { .kind = SPAN_KIND_PRODUCER } },
		{ "consumer", { .kind = SPAN_KIND_CONSUMER } },
		{ "async", { .flags = SPAN_ASYNC } },
		{ "untimed", { .flags = SPAN_UNTIMED } },
		{ "unfinished", { .flags = SPAN_UNFINISHED } },
		{ "shared", { .flags = SPAN_SHARED_ID } },
		{ "error", { .status = SPAN_STATUS_ERROR } },
	};
	for (size_t i = 0; i < ARRAY_LEN(words); i++) {
		if (!slice_is(word, words[i].word))
			continue;
		span->kind |= words[i].sets.kind;
		span->flags |= words[i].sets.flags;
		span->status |= words[i].sets.status;
		return;
	}
	fail_msg("unknown word '%.*s'", SLICE_ARGS(word));
}

static struct span read_span(struct slice text, struct trace_id trace, struct arena *arena)
{
	struct attribute *tags = ARENA_NEW(arena, struct attribute, text.length);
	struct span span = { .trace = trace, .attributes.items = tags };
	const struct symbol *service = SYMBOL("web");
	struct attribute host = { 0 };
	read_head(&span, slice_trim(slice_cut(&text, ',')));
	while (text.length) {
		struct slice value = slice_trim(slice_cut(&text, ','));
		bool is_word = !memchr(value.data, '=', value.length);
		struct slice key = slice_cut(&value, '=');
		if (is_word)
			read_word(&span, key);
		else if (slice_is(key, "trace"))
			span.trace = trace_id_parse(value);
		else if (slice_is(key, "name"))
			span.name = symbol_intern(value);
		else if (slice_is(key, "service"))
			service = symbol_intern(value);
		else if (slice_is(key, "host"))
			host = attribute_string(arena, SYMBOL("host.name"), value);
		else
			tags[span.attributes.count++] =
				attribute_string(arena, symbol_intern(key), value);
	}
	span.resource = resource_intern(service, (struct attributes){ &host, host.key != NULL });
	return span;
}

void sketch_add(struct sketch *sketch, const char *format, ...)
{
	struct span_batch batch = { 0 };
	va_list arguments;
	va_start(arguments, format);
	struct slice text = slice_of(arena_vprintf(&batch.arena, format, arguments));
	va_end(arguments);

	struct trace_id trace = { .low = sketch->set.pending.count + 1 };
	while (text.length)
		vec_push(&batch.spans, read_span(slice_cut(&text, ';'), trace, &batch.arena));
	trace_set_add(&sketch->set, &batch);
}

struct trace *sketch_assemble(struct sketch *sketch)
{
	trace_set_assemble(&sketch->set, &sketch->warnings);
	return sketch->set.traces.items;
}

struct trace *sketch_trace(struct sketch *sketch, const char *text)
{
	sketch_add(sketch, "%s", text);
	return sketch_assemble(sketch);
}

void sketch_free(struct sketch *sketch)
{
	trace_set_free(&sketch->set);
	warnings_free(&sketch->warnings);
}

struct span *find_span(const struct trace *trace, const char *name)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		if (trace->spans[i].name == symbol_of(name))
			return &trace->spans[i];
	}
	fail_msg("no span is named %s", name);
	return NULL;
}

static void draw_subtree(struct buffer *out, const struct trace *trace, uint32_t index)
{
	const struct span *span = &trace->spans[index];
	buffer_printf(out, "%s%s", span->name->text, span->flags & SPAN_ORPHAN ? "?" : "");
	span_for_each_child(child, trace, index) {
		assert_int_equal(trace->spans[child].parent, index);
		buffer_append_char(out, child == index + 1 ? '(' : ' ');
		draw_subtree(out, trace, child);
	}
	if (span->descendants)
		buffer_append_char(out, ')');
}

void check_forest(const char *row, const struct trace *trace, const char *want)
{
	struct buffer got = { 0 };
	trace_for_each_root(root, trace) {
		assert_int_equal(trace->spans[root].parent, SPAN_NONE);
		if (root)
			buffer_append_char(&got, ' ');
		draw_subtree(&got, trace, root);
	}
	check_text(row, buffer_slice(&got).data, want);
	buffer_free(&got);
}

void check_text(const char *row, const char *got, const char *want)
{
	if (strcmp(got, want) != 0)
		fail_msg("%s: got '%s', not '%s'", row, got, want);
}
