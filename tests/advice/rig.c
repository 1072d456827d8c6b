#include "rig.h"

#include "query/query.h"
#include "support/unit.h"

#define PASS_FIELDS_MAX 8

struct plan *plan_of(const char *query)
{
	struct plan *plan = NULL;
	struct query_error err;
	if (query_plan(query, NULL, &plan, &err))
		fail_msg("%s\n%s", query, err.cause.message);
	return plan;
}

static void format_cell(const struct attribute *cell, struct buffer *out)
{
	if (cell->type == VALUE_STRING)
		buffer_printf(out, "'%s'", cell->text);
	else if (cell->type == VALUE_DOUBLE)
		buffer_printf(out, "%.17g", cell->real);
	else if (cell->type == VALUE_EMPTY)
		buffer_printf(out, "null");
	else
		attribute_format(cell, out);
}

void format_table(const struct table *table, struct buffer *out)
{
	struct query_result result = table_result(table);
	for (size_t i = 0; i < result.row_count * result.column_count; i++) {
		if (i)
			buffer_printf(out, "%s", i % result.column_count ? "," : "; ");
		format_cell(&result.cells[i], out);
	}
	vec_for_each(warning, &result.warnings.texts)
		buffer_printf(out, " [%s]", *warning);
	query_result_free(&result);
}

void check_text(const char *row, const char *got, const char *want)
{
	if (strcmp(got, want) != 0)
		fail_msg("%s\n got: %s\nwant: %s", row, got, want);
}

void check_has(const char *got, const char *part)
{
	size_t length = strlen(got);
	if (!strstr(got, part))
		fail_msg("no \"%s\" in: %s", part, got + length - MIN(length, 600));
}

struct rig rig_open(const char *query, enum advice_form form)
{
	struct rig rig = {
		.plan = plan_of(query),
		.label = { .query = 0x51ab77e1, .slot = 3 },
		.set = NEW(struct advice_set, 1),
		.machine = NEW(struct advice_machine, 1),
		.tally = NEW(struct tally, 1),
	};
	rig.table = table_new(rig.plan);
	struct error err;
	if (query_compile(rig.plan, form, rig.label, rig.set, &err))
		fail_msg("%s\n%s", query, err.message);
	CHECK(advice_set_verify(rig.set), query);
	return rig;
}

void rig_close(struct rig *rig)
{
	table_free(rig->table);
	plan_free(rig->plan);
	free(rig->set);
	free(rig->machine);
	free(rig->tally);
	buffer_free(&rig->text);
}

static struct datum datum_of(const struct attribute *attribute)
{
	switch (attribute ? attribute->type : VALUE_EMPTY) {
	case VALUE_STRING:
		return datum_text(attribute->text, attribute->length);
	case VALUE_BOOL:
		return datum_bool(attribute->boolean);
	case VALUE_INT:
		return datum_int(attribute->integer);
	case VALUE_DOUBLE:
		return datum_real(attribute->real);
	default:
		return datum_null();
	}
}

static struct datum observe(const struct span *span, enum field_kind kind, const char *name)
{
	switch (kind) {
	case FIELD_ATTRIBUTE:
		for (uint32_t i = 0; i < span->attributes.count; i++) {
			if (strcmp(span->attributes.items[i].key->text, name) == 0)
				return datum_of(&span->attributes.items[i]);
		}
		return datum_null();
	case FIELD_SERVICE:
	case FIELD_PROC_NAME:
		return datum_text(span->resource->service->text, span->resource->service->length);
	case FIELD_TIMESTAMP:
		return datum_microseconds(span->start_ns);
	case FIELD_DURATION:
		return datum_microseconds(span_duration_ns(span));
	case FIELD_TRACEPOINT:
		return datum_text(span->name->text, span->name->length);
	default:
		return datum_null();
	}
}

static bool waits_for_end(const struct advice *advice)
{
	for (uint32_t i = 0; i < advice->field_count; i++) {
		if (advice->fields[i].kind == FIELD_DURATION)
			return true;
	}
	return false;
}

/* The last stage first, so that a span never joins itself. */
static void run_stages(struct rig *rig, const struct span *span, bool is_end,
                       const struct baggage *seen, struct baggage *carried)
{
	for (uint32_t i = rig->set->count; i-- > 0;) {
		const struct advice *advice = &rig->set->items[i];
		if (!advice_is_for(advice, span->name->text) || waits_for_end(advice) != is_end)
			continue;
		for (uint32_t j = 0; j < advice->field_count; j++)
			rig->machine->registers[j] =
				observe(span, advice->fields[j].kind,
			                advice->names + advice->fields[j].name);
		/* Only what the advice says that it needs. */
		struct advice_occurrence occurrence = {
			.time_ns = advice->needs_time ? span->start_ns : 0,
			.seen = advice->unpacks ? seen : NULL,
			.carried = advice->packs ? carried : NULL,
			.tally = advice->packs ? NULL : rig->tally,
		};
		advice_run(advice, rig->machine, &occurrence);
	}
}

void rig_begin(struct rig *rig, const struct span *span, struct baggage *carried,
               struct baggage *seen)
{
	baggage_copy(seen, carried);
	run_stages(rig, span, false, carried, carried);
}

void rig_end(struct rig *rig, const struct span *span, struct baggage *carried,
             const struct baggage *seen)
{
	run_stages(rig, span, true, seen, carried);
}

static struct attribute read_field(struct slice word, struct arena *arena)
{
	const struct symbol *key = symbol_intern(slice_cut(&word, '='));
	int64_t integer = 0;
	double real = 0;
	if (slice_to_int(word, &integer))
		return attribute_int(key, integer);
	if (slice_to_double(word, &real))
		return attribute_double(key, real);
	return attribute_string(arena, key, word);
}

void rig_pass(struct rig *rig, struct baggage *carried, const char *format, ...)
{
	struct arena arena = { 0 };
	va_list arguments;
	va_start(arguments, format);
	struct slice words = slice_of(arena_vprintf(&arena, format, arguments));
	va_end(arguments);

	struct attribute fields[PASS_FIELDS_MAX];
	struct span span = {
		.name = symbol_intern(slice_cut(&words, ' ')),
		.resource = resource_intern(SYMBOL("web"), (struct attributes){ 0 }),
		.start_ns = rig->now_ns,
		.end_ns = rig->now_ns + 1000,
		.attributes.items = fields,
	};
	while (words.length && span.attributes.count < PASS_FIELDS_MAX)
		fields[span.attributes.count++] = read_field(slice_cut(&words, ' '), &arena);
	rig->now_ns += 2000;

	struct baggage seen;
	rig_begin(rig, &span, carried, &seen);
	rig_end(rig, &span, carried, &seen);
	arena_free(&arena);
}

void fork_baggage(const struct baggage *baggage, struct baggage *branch)
{
	baggage_copy(branch, baggage);
	baggage_freeze(branch);
}

void send_baggage(const struct baggage *baggage, struct baggage *received)
{
	char text[BAGGAGE_TEXT_MAX];
	size_t length = baggage_format(baggage, text);
	assert_true(baggage_parse(received, text, length));
}

void rig_take_reply(struct rig *rig, struct baggage *caller, struct baggage *callee)
{
	struct baggage reply;
	baggage_give_back(callee, &reply);
	send_baggage(&reply, &reply);
	baggage_join(caller, &reply, rig->set);
}

void rig_drain(struct rig *rig)
{
	query_merge_tally(rig->plan, rig->label, rig->tally, rig->table);
	tally_clear(rig->tally);
}

const char *rig_rows(struct rig *rig)
{
	rig_drain(rig);
	buffer_clear(&rig->text);
	format_table(rig->table, &rig->text);
	return buffer_slice(&rig->text).data;
}
