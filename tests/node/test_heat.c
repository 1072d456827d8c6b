/* Probes that are called too often for the budget, in a real process. */
#include "subjects/rig.h"
#include "support/unit.h"

#define WARNING "called too often for the budget: spin"
#define CALLS_PER_PIECE UINT64_C(3000)

/* The request comes in pieces, so that its ring cannot overflow however busy the machine is. */
TEST(probes_that_flood_a_request_together_are_too_hot)
{
#ifndef __x86_64__
	skip();
#endif
	rig_start(RIG_SOCKETS, (char *[]){ WORKER, NULL });
	rig_send(0, "LOOP 1000");
	rig_await_records(CALLS_PER_PIECE);
	rig_send(0, "...LOOP 1000");
	rig_await_records(2 * CALLS_PER_PIECE);
	assert_null(strstr(rig_native_warnings(), WARNING));
	rig_ask("...LOOP 1000\n");
	assert_non_null(strstr(rig_native_warnings(), WARNING));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(probes_that_flood_a_request_together_are_too_hot,
		                          rig_tear_down),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
