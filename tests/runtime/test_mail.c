#include <string.h>

#include "base/memory.h"
#include "runtime/agent/mail.h"
#include "support/unit.h"

#define KEY 0x1234

struct process process;

bool agent_can_read(const void *bytes __attribute__((unused)), size_t size __attribute__((unused)))
{
	return true;
}

static int open_region(void **state __attribute__((unused)))
{
	process.region = mmap(NULL, sizeof(struct wire_region), PROT_READ | PROT_WRITE,
	                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	process.region->flows.letter_life_ticks = INT64_MAX;
	return 0;
}

static int close_region(void **state __attribute__((unused)))
{
	return munmap(process.region, sizeof(struct wire_region));
}

static void post(uint64_t parent, const char *text)
{
	mail_post(KEY, (struct wire_letter){ .parent = parent },
	          (struct message){ text, strlen(text) });
}

/* The letter's parent, or 0. */
static uint64_t claim(bool is_shared, const char *text)
{
	struct wire_letter letter;
	return mail_claim(KEY, is_shared, (struct message){ text, strlen(text) }, &letter)
	               ? letter.parent
	               : 0;
}

TEST(a_letter_goes_with_its_message_and_only_once)
{
	post(1, "GET a");
	post(2, "GET b");
	assert_int_equal(claim(true, "GET c"), 0);
	assert_int_equal(claim(true, "GET b and more"), 2);
	assert_int_equal(claim(true, "GET b"), 0);
	mail_retract(KEY, 1);
	assert_int_equal(claim(true, "GET a"), 0);
}

TEST(equal_messages_pair_in_order_on_one_connection_and_not_at_all_among_senders)
{
	post(1, "PING");
	post(2, "PING");
	assert_int_equal(claim(false, "PING"), 1);
	post(3, "PING");
	assert_int_equal(claim(true, "PING"), 0);
	assert_int_equal(claim(true, "PING"), 0);
}

TEST(unclaimed_letters_do_not_keep_out_a_new_one)
{
	for (uint64_t parent = 1; parent < 100; parent++)
		post(parent, "nobody reads this");
	post(100, "but somebody reads this");
	assert_int_equal(claim(true, "but somebody reads this"), 100);
}

#define WITH_REGION(test) cmocka_unit_test_setup_teardown(test, open_region, close_region)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_REGION(a_letter_goes_with_its_message_and_only_once),
		WITH_REGION(
			equal_messages_pair_in_order_on_one_connection_and_not_at_all_among_senders),
		WITH_REGION(unclaimed_letters_do_not_keep_out_a_new_one),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
