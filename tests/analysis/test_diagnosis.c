/* Diagnoses of requests that are one span each. */
#include "analysis/variance/diagnose.h"
#include "base/units.h"
#include "support/unit.h"

#define REQUESTS 400

struct recording {
	struct span spans[REQUESTS];
	struct trace traces[REQUESTS];
	struct attribute sizes[REQUESTS];
};

/* Every fifth takes 20 ms, and the others 1 ms. */
static struct recording *record(double weight)
{
	struct recording *recording = NEW(struct recording, 1);
	for (size_t i = 0; i < REQUESTS; i++) {
		int64_t start_ns = (int64_t)(i + 1) * NS_PER_S;
		recording->spans[i] = (struct span){
			.trace.low = i + 1,
			.start_ns = start_ns,
			.end_ns = start_ns + (i % 5 ? 1 : 20) * NS_PER_MS,
			.name = SYMBOL("pay"),
			.resource = resource_intern(SYMBOL("shop"), (struct attributes){ 0 }),
			.parent = SPAN_NONE,
		};
		recording->traces[i] = (struct trace){ &recording->spans[i], 1, .weight = weight };
	}
	return recording;
}

/* Frees the recording. */
static struct report diagnose_recording(struct recording *recording)
{
	struct config config = config_default();
	struct report report = { 0 };
	diagnose_traces(recording->traces, REQUESTS, &config, &report);
	free(recording);
	return report;
}

TEST(failures_are_judged_unless_enough_successes_take_longer)
{
	static const struct {
		const char *row;
		size_t successes;
		int64_t success_ms;
		enum verdict verdict;
	} cases[] = {
		{ "a few fail fast", 300, 10, VERDICT_HEALTHY },
		{ "most fail fast", 100, 10, VERDICT_HEALTHY },
		{ "most fail slowly", 100, 2, VERDICT_FOUND },
		{ "hardly any succeeds", 2, 10, VERDICT_FOUND },
	};
	for (size_t row = 0; row < ARRAY_LEN(cases); row++) {
		struct recording *recording = record(1);
		for (size_t i = 0; i < REQUESTS; i++) {
			struct span *span = &recording->spans[i];
			if (i < cases[row].successes)
				span->end_ns = span->start_ns + cases[row].success_ms * NS_PER_MS;
			else
				span->status = SPAN_STATUS_ERROR;
		}
		struct report report = diagnose_recording(recording);
		CHECK(report.verdict == cases[row].verdict, cases[row].row);
		report_free(&report);
	}
}

TEST(a_thin_sampling_rate_is_written_out)
{
	struct report report = diagnose_recording(record(1000));
	assert_int_equal(report.warnings.texts.count, 1);
	assert_non_null(strstr(report.warnings.texts.items[0], "(about 1 in 1,000)"));
	report_free(&report);
}

TEST(the_values_of_a_bin_have_no_exponent)
{
	struct recording *recording = record(1);
	for (size_t i = 0; i < REQUESTS; i++) {
		double size = i % 5 ? 0.25 : 123456.7;
		recording->sizes[i] = attribute_double(SYMBOL("size"), size * (double)(1 + i % 2));
		recording->spans[i].attributes = (struct attributes){ &recording->sizes[i], 1 };
	}
	struct report report = diagnose_recording(recording);
	assert_int_equal(report.findings.count, 1);
	assert_string_equal(report.findings.items[0].bins[0].label, "0.25 to 0.5");
	assert_string_equal(report.findings.items[0].bins[1].label, "123457 to 246913");
	report_free(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failures_are_judged_unless_enough_successes_take_longer),
		cmocka_unit_test(a_thin_sampling_rate_is_written_out),
		cmocka_unit_test(the_values_of_a_bin_have_no_exponent),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
