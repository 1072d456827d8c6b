/* The eBPF programs, following this process. */
#include <sys/syscall.h>
#include <unistd.h>

#include "node/kernel/tap.h"
#include "support/unit.h"

#define MESSAGES_MAX 1000000 /* several rings full */

static void make_two_more(void *context, const struct tap_message *message)
{
	(void)message;
	size_t *received = context;
	if (++*received < MESSAGES_MAX)
		syscall(SYS_getppid);
}

TEST(a_drain_ends_though_events_come_faster_than_it_reads)
{
	size_t received = 0;
	struct tap *tap = NULL;
	struct error err;
	if (tap_open(make_two_more, &received, &tap, &err)) {
		print_message("%s\n", err.message);
		skip();
	}
	assert_true(tap_follow(tap, getpid()));
	assert_int_equal(tap_attach(tap, 1 << TAP_SYSTEM_CALLS, &err), 0);
	syscall(SYS_getppid);
	tap_drain(tap);
	tap_close(tap);
	assert_in_range(received, 1000, MESSAGES_MAX - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_drain_ends_though_events_come_faster_than_it_reads),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
