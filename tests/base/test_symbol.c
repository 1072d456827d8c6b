#include "support/unit.h"

#include "base/symbol.h"

TEST(a_lease_forgets_its_names)
{
	struct symbol_lease lease = { 0 };
	symbol_lease_enter(&lease);
	const struct symbol *typed = symbol_of("typed once");
	assert_ptr_equal(symbol_of("typed once"), typed);
	symbol_lease_leave();
	uint64_t hash = typed->hash;
	assert_int_equal(lease.symbols.count, 1);
	symbol_lease_free(&lease);
	assert_null(symbol_with_hash(hash));
	assert_string_equal(symbol_of("typed once")->text, "typed once");
}

TEST(a_name_outlives_a_lease_while_others_need_it)
{
	struct symbol_lease first = { 0 };
	struct symbol_lease second = { 0 };
	symbol_lease_enter(&first);
	const struct symbol *shared = symbol_of("shared");
	const struct symbol *received = symbol_of("received");
	const struct symbol *literal = SYMBOL("literal");
	symbol_lease_enter(&second);
	assert_ptr_equal(symbol_of("shared"), shared);
	symbol_lease_leave();
	assert_ptr_equal(symbol_of("received"), received);

	symbol_lease_free(&first);
	assert_string_equal(shared->text, "shared");
	symbol_lease_free(&second);
	assert_ptr_equal(symbol_with_hash(slice_hash(slice_of("received"))), received);
	assert_ptr_equal(symbol_with_hash(slice_hash(slice_of("literal"))), literal);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lease_forgets_its_names),
		cmocka_unit_test(a_name_outlives_a_lease_while_others_need_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
