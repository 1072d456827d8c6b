/* Random spans, with awkward text and extreme numbers, come back from each format as they were. */
#include <float.h>

#include "advice/dice.h"
#include "formats/read.h"
#include "formats/write.h"
#include "support/unit.h"

#define SEEDS 300
#define SPANS_MAX 12
#define MEMBERS_MAX 4

struct format_limits {
	const char *name;
	int64_t resolution_ns;
	int nesting;
};

static struct slice random_text(struct dice *dice, struct arena *arena)
{
	static const char *const pieces[] = { "a",  "7", " ",    "\"", "\\", "\n",
		                              "\t", "é", "\x1b", "😀",  "{",  "\u2028" };
	return slice_of(arena_printf(arena, "x%s%s%s", DICE_PICK(dice, pieces),
	                             DICE_PICK(dice, pieces), DICE_PICK(dice, pieces)));
}

static struct attribute random_scalar(struct dice *dice, struct arena *arena)
{
	static const int64_t integers[] = { 0, -1, INT64_MIN, INT64_MAX, (INT64_C(1) << 53) + 1 };
	static const double reals[] = { 0.1, 3, -1e-300, DBL_MAX, DBL_TRUE_MIN, 1e19 };
	const struct attribute scalars[] = {
		attribute_string(arena, NULL, random_text(dice, arena)),
		attribute_int(NULL, DICE_PICK(dice, integers)),
		attribute_int(NULL, (int64_t)dice_word(dice)),
		attribute_double(NULL, DICE_PICK(dice, reals)),
		attribute_double(NULL, (double)dice_word(dice) / 7e9),
		attribute_bool(NULL, dice_one_in(dice, 2)),
	};
	return DICE_PICK(dice, scalars);
}

static struct attributes random_members(struct dice *dice, struct arena *arena, bool has_keys,
                                        int nesting)
{
	uint32_t count = dice_below(dice, MEMBERS_MAX + 1);
	struct attribute *items = ARENA_NEW(arena, struct attribute, count);
	for (uint32_t i = 0; i < count; i++) {
		items[i] = random_scalar(dice, arena);
		if (nesting && dice_one_in(dice, 4)) {
			bool is_map = dice_one_in(dice, 2);
			struct attributes inner = random_members(dice, arena, is_map, nesting - 1);
			items[i] = (struct attribute){ .type = is_map ? VALUE_MAP : VALUE_ARRAY,
				                       .length = inner.count,
				                       .members = inner.items };
		}
		const char *key = arena_printf(arena, "%u%s", i, random_text(dice, arena).data);
		items[i].key = has_keys ? symbol_of(key) : NULL;
	}
	return (struct attributes){ items, count };
}

static void add_random_trace(struct trace_set *set, struct dice *dice, struct format_limits limits)
{
	struct span_batch batch = { 0 };
	struct trace_id trace = { dice_word(dice), dice_word(dice) };
	for (size_t i = 0, count = 1 + dice_below(dice, SPANS_MAX); i < count; i++) {
		struct span span = { .trace = trace, .id = dice_word(dice) };
		span.parent_id = i ? batch.spans.items[dice_below(dice, i)].id : 0;
		span.start_ns = 1700000000000000000 + dice_below(dice, 1000) * limits.resolution_ns;
		span.end_ns = span.start_ns + dice_below(dice, 1000) * limits.resolution_ns;
		span.name = symbol_intern(random_text(dice, &batch.arena));
		span.resource = resource_intern(symbol_intern(random_text(dice, &batch.arena)),
		                                (struct attributes){ 0 });
		span.attributes = random_members(dice, &batch.arena, true, limits.nesting);
		span.kind = dice_below(dice, SPAN_KIND_CONSUMER + 1);
		span.status = dice_below(dice, SPAN_STATUS_ERROR + 1);
		vec_push(&batch.spans, span);
	}
	trace_set_add(set, &batch);
}

static bool is_same_span(const struct span *a, const struct span *b)
{
	return trace_id_equals(a->trace, b->trace) && a->id == b->id && a->parent == b->parent &&
	       a->start_ns == b->start_ns && a->end_ns == b->end_ns && a->name == b->name &&
	       a->resource == b->resource && a->kind == b->kind && a->status == b->status &&
	       attributes_hash(a->attributes) == attributes_hash(b->attributes);
}

static void check_seed(struct format_limits limits, uint64_t seed)
{
	struct trace_set original = { 0 }, copy = { 0 };
	struct warnings warnings = { 0 };
	add_random_trace(&original, &(struct dice){ seed }, limits);
	trace_set_assemble(&original, &warnings);
	const struct trace *want = original.traces.items;

	struct buffer written = { 0 };
	FILE *out = buffer_open(&written);
	trace_writer_find(limits.name)->write(out, want, 1);
	fclose(out);
	struct error err;
	if (formats_read_memory(limits.name, buffer_slice(&written), &(struct read_options){ 0 },
	                        &copy, &warnings, &err))
		fail_msg("seed %d: %s", (int)seed, err.message);
	trace_set_assemble(&copy, &warnings);

	assert_int_equal(copy.traces.count, 1);
	assert_int_equal(copy.traces.items->span_count, want->span_count);
	for (uint32_t i = 0; i < want->span_count; i++) {
		if (!is_same_span(&copy.traces.items->spans[i], &want->spans[i]))
			fail_msg("%s, seed %d: span %u differs", limits.name, (int)seed, i);
	}
	buffer_free(&written);
	warnings_free(&warnings);
	trace_set_free(&original);
	trace_set_free(&copy);
}

TEST(spans_survive_each_format_that_is_both_written_and_read)
{
	static const struct format_limits formats[] = {
		{ "otlp-json", .resolution_ns = 1, .nesting = 3 },
		{ "otlp-proto", .resolution_ns = 1, .nesting = 3 },
		{ "jaeger", .resolution_ns = 1000 },
	};
	for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
		for (uint64_t seed = 0; seed < SEEDS; seed++)
			check_seed(formats[i], seed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spans_survive_each_format_that_is_both_written_and_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
