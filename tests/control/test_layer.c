/* How long a search waits for the kernel to tell its finding's wait. */
#include "base/units.h"
#include "control/investigation/layer.h"
#include "support/unit.h"

TEST(the_fewer_windows_the_budget_allows_the_longer_it_waits)
{
	static const struct {
		const char *row;
		unsigned sample_shift, requests_seen;
		int waited_s;
		bool is_awaited;
	} cases[] = {
		{ "always on, early", 0, 2, 11, true },
		{ "always on, late", 0, 2, 13, false },
		{ "seldom on", 4, 2, 13, true },
		{ "seldom on, but told", 4, WAIT_REQUESTS_MIN, 13, false },
		{ "hardly ever on", SAMPLE_SHIFT_MAX, 0, 49, false },
	};
	struct scene scene = { .kernel_claim.granted = true };
	point_set_add(&scene.points.kernel, 0);
	struct investigation investigation = { .phase = PHASE_EXPLAINING };
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct finding finding = { .wait.request_count = cases[i].requests_seen };
		scene.kernel_claim.sample_shift = cases[i].sample_shift;
		scene.settled_ns = cases[i].waited_s * NS_PER_S;
		CHECK(layer_is_awaited(&scene, &investigation, &finding) == cases[i].is_awaited,
		      cases[i].row);
	}
	points_free(&scene.points);
}

static size_t count_warnings(bool was_kernel_sampled, size_t requests_seen)
{
	struct finding finding = { .blamed.name = SYMBOL("save"),
		                   .wait.request_count = requests_seen };
	struct warnings warnings = { 0 };
	layer_warn(&(struct scene){ .was_kernel_sampled = was_kernel_sampled },
	           &(finding_list){ .items = &finding, .count = 1 }, &warnings);
	size_t count = warnings.texts.count;
	warnings_free(&warnings);
	return count;
}

TEST(a_wait_that_the_budget_left_unknown_gets_a_warning)
{
	assert_int_equal(count_warnings(true, 1), 1);
	assert_int_equal(count_warnings(true, WAIT_REQUESTS_MIN), 0);
	assert_int_equal(count_warnings(false, 0), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fewer_windows_the_budget_allows_the_longer_it_waits),
		cmocka_unit_test(a_wait_that_the_budget_left_unknown_gets_a_warning),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
