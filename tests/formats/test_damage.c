/* Every reader on every prefix of a sample, and on seeded mutations of it. Under the sanitizers
 * this is a short fuzz run; PYTHIA_MUTATIONS makes it longer. */
#include "base/map.h"
#include "formats/read.h"
#include "formats/write.h"
#include "support/unit.h"

#define SPANS_PER_SAMPLE 2
#define DEFAULT_MUTATIONS 3000

/* With ` for the double quote. */
static const char *const texts[] = {
	"{`resourceSpans`:[{`resource`:{`attributes`:[{`key`:`host.name`,`value`:{`stringValue`:"
	"`h`}}]},`scopeSpans`:[{`scope`:{`name`:`s`},`spans`:[{`traceId`:`a1`,`spanId`:`1`,"
	"`kind`:3,`traceState`:`ot=th:8`,`startTimeUnixNano`:`1000`,`endTimeUnixNano`:9000,"
	"`attributes`:[{`key`:`k`,`value`:{`arrayValue`:{`values`:[{`bytesValue`:`AAE=`},"
	"{`doubleValue`:0.5}]}}}],`events`:[{`name`:`e`}],`links`:[{`traceId`:`b`,`spanId`:`2`}]},"
	"{`traceId`:`a1`,`spanId`:`AAAAAAAAAAI=`,`parentSpanId`:`1`,`name`:`\\u00e9`,"
	"`status`:{`code`:2},`startTimeUnixNano`:`2000`,`endTimeUnixNano`:`3000`}]}]}]}",

	"{`data`:[{`traceID`:`a1`,`spans`:[{`spanID`:`1`,`startTime`:1,`duration`:9,`processID`:`p`"
	","
	"`logs`:[{`timestamp`:2,`fields`:[{`key`:`event`,`value`:`e`}]}],`tags`:[{`key`:`n`,`type`:"
	"`int64`,`value`:`7`}]},{`spanID`:`2`,`startTime`:2,`duration`:3,`references`:[{`refType`:"
	"`CHILD_OF`,`spanID`:`1`}],`processID`:`p`}],`processes`:{`p`:{`serviceName`:`web`}}}]}",

	"[{`traceId`:`a1`,`id`:`1`,`kind`:`CLIENT`,`timestamp`:1,`duration`:9,`tags`:{`error`:``}},"
	"\n{`traceId`:`a1`,`id`:`1`,`kind`:`SERVER`,`shared`:true,`timestamp`:2,`duration`:3,"
	"`localEndpoint`:{`serviceName`:`db`,`port`:80},`annotations`:[{`timestamp`:2}]}]",

	"{`info`:{`started`:0},`children`:[{`trace_id`:`1`,`parent_id`:`a1`,`info`:{`name`:`wsgi`,"
	"`started`:1,`finished`:9},`children`:[{`trace_id`:`2`,`info`:{`meta.raw_payload.db-start`:"
	"{`name`:`db-start`,`base_id`:`a1`,`trace_id`:`2`,`parent_id`:`1`,`timestamp`:"
	"`2024-03-15T10:00:00.5`,`info`:{`db`:{`statement`:`x`}}}},`children`:[]}]}]}",

	"trace_id;span_id;parent_id;pod;start;duration_ms;tags;name\n"
	"a1;1;root;web-0;15.03.2024 10:00:00,5;1,5;{'k':'v'};`a``\nb`\n"
	"a1;2;1;db-0;1710496800500;1;;`c`",
};

struct outcome {
	size_t span_count;
	bool has_complaint;
};

static void check_trace(const struct trace *trace)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		const struct span *span = &trace->spans[i];
		assert_true(span->parent == SPAN_NONE || span->parent < i);
		assert_in_range(span->start_ns, 0, span->end_ns);
		assert_in_range(span->end_ns, 0, TIME_MAX_NS);
	}
}

/* With `converted`, extras are read too, and everything is written there as protobuf. */
static struct outcome read_sample(struct slice bytes, struct buffer *converted)
{
	struct read_options options = { .keep_extras = converted };
	struct trace_set set = { 0 };
	struct warnings warnings = { 0 };
	struct error err;
	int rc = formats_read_memory("sample", bytes, &options, &set, &warnings, &err);
	struct outcome outcome = { set.record_count, rc || warnings.texts.count };

	trace_set_assemble(&set, &warnings);
	vec_for_each(trace, &set.traces)
		check_trace(trace);
	if (converted) {
		FILE *out = open_memstream(&converted->data, &converted->length);
		trace_writer_find("otlp-proto")->write(out, set.traces.items, set.traces.count);
		fclose(out);
	}
	trace_set_free(&set);
	warnings_free(&warnings);
	return outcome;
}

static void append_quoted(struct buffer *out, const char *text)
{
	for (; *text; text++)
		buffer_append_char(out, *text == '`' ? '"' : *text);
}

/* The texts, and after them the first one as protobuf. */
static struct buffer make_sample(size_t index)
{
	struct buffer text = { 0 };
	append_quoted(&text, texts[index % ARRAY_LEN(texts)]);
	if (index < ARRAY_LEN(texts))
		return text;

	struct buffer protobuf = { 0 };
	read_sample(buffer_slice(&text), &protobuf);
	buffer_free(&text);
	return protobuf;
}

TEST(no_cut_loses_a_span_in_silence)
{
	for (size_t index = 0; index <= ARRAY_LEN(texts); index++) {
		struct buffer sample = make_sample(index);
		struct outcome cut = { 0 };
		for (size_t length = 0; length <= sample.length; length++) {
			struct outcome shorter = cut;
			cut = read_sample((struct slice){ sample.data, length }, NULL);
			/* A table that ends with a row, or before its last cell, looks whole. */
			bool is_table = sample.data[0] == 't';
			if (!is_table && (cut.span_count < shorter.span_count ||
			                  cut.has_complaint != (length < sample.length)))
				fail_msg("sample %zu, cut to %zu bytes", index, length);
		}
		assert_int_equal(cut.span_count, SPANS_PER_SAMPLE);
		assert_false(cut.has_complaint);
		buffer_free(&sample);
	}
}

TEST(otlp_groups_of_the_wrong_shape_are_not_lost_in_silence)
{
	static const struct {
		const char *group;
		bool has_complaint;
	} cases[] = {
		{ "{`resource`:{},`scopeSpans`:{`spans`:[{`traceId`:`b`}]}}", true },
		{ "{`resource`:{},`scopeSpans`:[{`spans`:{`traceId`:`b`}}]}", true },
		{ "{`resource`:{},`scopeSpans`:[`spans`]}", true },
		{ "{`resource`:{},`scopeSpans`:[{`spans`:null},null]}", false },
		{ "{}", false },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer sample = make_sample(0);
		append_quoted(&sample, "\n{`resourceSpans`:[");
		append_quoted(&sample, cases[i].group);
		append_quoted(&sample, "]}");
		struct outcome outcome = read_sample(buffer_slice(&sample), NULL);
		assert_int_equal(outcome.span_count, SPANS_PER_SAMPLE);
		assert_int_equal(outcome.has_complaint, cases[i].has_complaint);
		buffer_free(&sample);
	}
}

/* Replaces a few bytes with nothing, with any byte, with a token, or with others of the sample. */
static void mutate(struct buffer *bytes, uint64_t seed)
{
	static const char *const tokens[] = { "\"",
		                              "\\",
		                              "\n",
		                              ",",
		                              "[",
		                              "]",
		                              "{",
		                              "}",
		                              "null",
		                              "1e308",
		                              "-1",
		                              "[]",
		                              "\n{\"",
		                              "0",
		                              "9223372036854775807",
		                              "18446744073709551615" };
	struct slice old = buffer_slice(bytes);
	size_t start = hash_pair(seed, 1) % (old.length + 1);
	size_t from = hash_pair(seed, 2) % (old.length + 1);
	char byte = (char)hash_pair(seed, 3);
	const struct slice insertions[] = {
		slice_of(""),
		{ &byte, 1 },
		slice_of(tokens[hash_pair(seed, 4) % ARRAY_LEN(tokens)]),
		slice_range(old, from, MIN(from + (unsigned char)byte, old.length)),
	};

	struct buffer mutant = { 0 };
	size_t end = MIN(start + hash_pair(seed, 5) % 3, old.length);
	buffer_append(&mutant, slice_range(old, 0, start));
	buffer_append(&mutant, insertions[hash_pair(seed, 6) % ARRAY_LEN(insertions)]);
	buffer_append(&mutant, slice_range(old, end, old.length));
	buffer_free(bytes);
	*bytes = mutant;
}

TEST(mutants_give_sound_traces_or_a_complaint)
{
	const char *setting = getenv("PYTHIA_MUTATIONS");
	uint64_t count = setting ? strtoull(setting, NULL, 10) : DEFAULT_MUTATIONS;
	for (uint64_t seed = 0; seed < count; seed++) {
		struct buffer mutant = make_sample(hash_pair(seed, 0) % (ARRAY_LEN(texts) + 1));
		for (uint64_t round = 0; round <= seed % 3; round++)
			mutate(&mutant, hash_pair(seed, round + 1));

		struct buffer converted = { 0 };
		struct outcome outcome =
			read_sample(buffer_slice(&mutant), seed % 2 ? &converted : NULL);
		if (!outcome.span_count && !outcome.has_complaint)
			fail_msg("seed %zu: all spans vanished from %s", (size_t)seed, mutant.data);
		buffer_free(&converted);
		buffer_free(&mutant);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_cut_loses_a_span_in_silence),
		cmocka_unit_test(otlp_groups_of_the_wrong_shape_are_not_lost_in_silence),
		cmocka_unit_test(mutants_give_sound_traces_or_a_complaint),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
