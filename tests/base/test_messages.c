#include "support/unit.h"

#include "base/error.h"
#include "base/warnings.h"

TEST(each_layer_puts_its_context_in_front)
{
	struct error err;
	errno = ENOENT;
	int rc = error_from_errno(&err, "cannot open %s", "it");
	assert_int_equal(error_wrap(&err, rc, "traces.json"), -ENOENT);
	assert_string_equal(err.message, "traces.json: cannot open it: No such file or directory");
}

TEST(a_failure_without_errno_is_still_a_failure)
{
	struct error err;
	errno = 0;
	assert_int_equal(error_from_errno(&err, "reading"), -EIO);
}

TEST(a_message_may_quote_the_old_one_and_is_cut_to_fit)
{
	struct error err;
	error_set(&err, -EINVAL, "old");
	error_set(&err, -EINVAL, "not '%s'", err.message);
	assert_string_equal(err.message, "not 'old'");
	error_wrap(&err, -EINVAL, "%1020s", "context");
	assert_int_equal(strlen(err.message), sizeof(err.message) - 1);
}

TEST(warnings_are_kept_once_and_counted_beyond_the_limit)
{
	struct warnings many = { 0 };
	for (int i = 0; i < WARNINGS_MAX + 3; i++) {
		warnings_add(&many, "line %d", i);
		warnings_add(&many, "line 0");
	}
	assert_int_equal(many.texts.count, WARNINGS_MAX);
	assert_int_equal(many.omitted, 3);

	struct warnings all = { 0 };
	warnings_add(&all, "first");
	warnings_add_all(&all, &many);
	warnings_free(&many);
	assert_string_equal(all.texts.items[1], "line 0");
	assert_int_equal(all.omitted, 4);
	warnings_free(&all);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_layer_puts_its_context_in_front),
		cmocka_unit_test(a_failure_without_errno_is_still_a_failure),
		cmocka_unit_test(a_message_may_quote_the_old_one_and_is_cut_to_fit),
		cmocka_unit_test(warnings_are_kept_once_and_counted_beyond_the_limit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
