#include "support/unit.h"

#include "base/units.h"
#include "server/analyst/worker/lobby.h"

struct tally {
	size_t traces, spans;
	double weight;
};

static void count(void *context, const struct trace *traces, size_t trace_count)
{
	struct tally *tally = context;
	tally->traces += trace_count;
	for (size_t i = 0; i < trace_count; i++) {
		tally->spans += traces[i].span_count;
		tally->weight += traces[i].weight;
	}
}

static struct span span_of(uint64_t trace, uint64_t id, uint64_t parent_id)
{
	return (struct span){
		.trace.low = trace,
		.id = id,
		.parent_id = parent_id,
		.name = symbol_of("step"),
		.resource = resource_intern(symbol_of("web"), (struct attributes){ 0 }),
	};
}

static void add(struct lobby *lobby, struct span span, int64_t now_s)
{
	struct span_batch batch = { .spans = { .items = &span, .count = 1 } };
	lobby_add(lobby, &batch, 1, now_s * NS_PER_S);
}

static struct tally release(struct lobby *lobby, int64_t now_s)
{
	struct tally tally = { 0 };
	lobby_release(lobby, now_s * NS_PER_S, count, &tally);
	return tally;
}

TEST(a_trace_waits_for_its_root_but_not_for_ever)
{
	struct lobby lobby = { 0 };
	add(&lobby, span_of(1, 2, 1), 0);
	add(&lobby, span_of(2, 2, 1), 0);
	assert_int_equal(release(&lobby, 5).traces, 0);
	add(&lobby, span_of(2, 1, 0), 5);
	assert_int_equal(release(&lobby, 5).traces, 0);
	assert_int_equal(release(&lobby, 6).spans, 2);
	add(&lobby, span_of(1, 3, 1), 10);
	assert_int_equal(release(&lobby, 10).spans, 2);
	assert_int_equal(lobby.bytes, 0);
	lobby_free(&lobby);
}

TEST(the_sampling_rate_is_kept)
{
	struct lobby lobby = { 0 };
	struct span_extras extras = { .trace_state = "ot=th:c" };
	struct attribute rate = attribute_double(symbol_of("sampler.param"), 0.1);
	struct span spans[] = { span_of(1, 1, 0), span_of(2, 1, 0) };
	spans[0].extras = &extras;
	spans[1].attributes = (struct attributes){ &rate, 1 };
	add(&lobby, spans[0], 0);
	add(&lobby, spans[1], 0);
	assert_float_equal(release(&lobby, 1).weight, 4 + 10, 1e-6);
	lobby_free(&lobby);
}

TEST(when_it_is_full_the_oldest_leave)
{
	struct lobby lobby = { 0 };
	size_t length = LOBBY_MAX_BYTES / 64;
	char *path = memset(NEW(char, length + 1), 'a', length);
	struct attribute url = { symbol_of("url.path"), VALUE_STRING, length, .text = path };
	for (uint64_t trace = 1; trace <= 64; trace++) {
		struct span span = span_of(trace, 2, 1);
		span.attributes = (struct attributes){ &url, 1 };
		add(&lobby, span, 0);
	}
	size_t left = release(&lobby, 0).traces;
	assert_in_range(left, 1, 16);
	assert_true(lobby.bytes < LOBBY_MAX_BYTES);
	assert_int_equal(lobby.traces.items[0].id.low, left + 1);
	lobby_free(&lobby);
	free(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_trace_waits_for_its_root_but_not_for_ever),
		cmocka_unit_test(the_sampling_rate_is_kept),
		cmocka_unit_test(when_it_is_full_the_oldest_leave),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
