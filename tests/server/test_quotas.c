#include "support/unit.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/units.h"
#include "server/receive/quotas.h"

/* Opens accounts until one is refused, and then that of `late`. Returns what was logged. */
static const char *flood_with_services(struct quotas *quotas, const char *late)
{
	static char logged[1024];
	int log = memfd_create("log", 0);
	int usual = dup(STDERR_FILENO);
	dup2(log, STDERR_FILENO);
	for (uint64_t number = 0; quotas_open_account(quotas, slice_of(count_text(number).text));)
		number++;
	quotas_open_account(quotas, slice_of(late));
	dup2(usual, STDERR_FILENO);
	assert_true(pread(log, logged, sizeof(logged) - 1, 0) >= 0);
	close(usual);
	close(log);
	return logged;
}

TEST(a_service_that_a_flood_has_kept_out_is_named)
{
	struct metrics *metrics = metrics_new();
	struct quotas *quotas = quotas_new(metrics);
	const char *logged = flood_with_services(quotas, "checkout");
	CHECK(strstr(logged, "limit of distinct services"), logged);
	CHECK(strchr(logged, '\n') == strrchr(logged, '\n'), logged);

	struct warnings warnings = { 0 };
	quotas_get_warnings(quotas, &warnings);
	assert_int_equal(warnings.texts.count, 1);
	const char *warning = warnings.texts.items[0];
	CHECK(strstr(warning, "until it restarts") && strstr(warning, "'checkout'"), warning);
	warnings_free(&warnings);
	quotas_free(quotas);
	metrics_free(metrics);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_service_that_a_flood_has_kept_out_is_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
