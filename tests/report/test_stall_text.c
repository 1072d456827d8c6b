/* How the text report lays out a hunt's findings. */
#include "report/render.h"
#include "support/unit.h"

static struct finding stall_in(const char *function, enum stall_sign sign)
{
	struct frame frame = { SYMBOL("shop"), symbol_of(function) };
	struct finding finding = {
		.kind = FINDING_STALL,
		.blamed = frame,
		.place.operation = frame,
		.is_function = true,
		.stall = { sign, .count = 1, .distinction = sign },
	};
	finding_push_frame(&finding, frame.name);
	return finding;
}

TEST(each_cause_has_its_evidence_and_its_victims_beneath_it)
{
	static const char *const functions[] = { "a", "b", "c", "d", "e" };
	struct report report = { .verdict = VERDICT_FOUND };
	for (size_t i = 0; i < ARRAY_LEN(functions); i++)
		vec_push(&report.findings, stall_in(functions[i], STALL_SLOW_REQUEST));
	struct finding victims = stall_in("d", STALL_QUEUED_BEHIND);
	victims.stall.culprit_id = finding_id(&report.findings.items[3]);
	victims.wait.blocker.request = SYMBOL("KEYS");
	vec_push(&report.findings, victims);

	char *text = NULL;
	FILE *out = open_memstream(&text, &(size_t){ 0 });
	report_write_text(out, &report);
	fclose(out);
	const char *held_up = strstr(text, "[shop] d\n   Held up    One request");
	assert_non_null(held_up);
	assert_non_null(strstr(held_up, "queued behind a request of type KEYS"));
	assert_non_null(strstr(held_up, "Path       [shop] e\n"));
	assert_null(strstr(text, "\n6. "));
	free(text);
	report_free(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cause_has_its_evidence_and_its_victims_beneath_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
