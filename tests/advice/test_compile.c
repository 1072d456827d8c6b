/* Where the compiler puts things, as its listing tells, and what it refuses. */
#include "rig.h"
#include "support/unit.h"

static void check_listing(const char *query, enum advice_form form, const char *want)
{
	struct plan *plan = plan_of(query);
	struct buffer listing = { 0 };
	query_explain(plan, form, &listing);
	check_text(query, listing.data, want);
	buffer_free(&listing);
	plan_free(plan);
}

TEST(the_papers_query_has_the_papers_advice)
{
	check_listing("From incr In DataNodeMetrics.incrBytesRead "
	              "Join client In First(ClientProtocols) On client -> incr "
	              "GroupBy client.procName Select client.procName, SUM(incr.delta)",
	              ADVICE_OPTIMISED,
	              "Advice for client, at ClientProtocols\n"
	              "  OBSERVE  procName\n"
	              "  PACK     client.procName  (keeps the first)\n"
	              "\n"
	              "Advice for incr, at DataNodeMetrics.incrBytesRead\n"
	              "  OBSERVE  delta\n"
	              "  UNPACK   client.procName\n"
	              "  EMIT     client.procName, SUM(incr.delta)\n");
}

#define SLOW_READS                                                                                 \
	"From d In done Join r In read On r -> d Where r.bytes > 0 And d.status = 200 "            \
	"GroupBy r.bytes > 4096 Select AVERAGE(r.bytes), SUM(r.bytes)"

TEST(filters_keys_and_aggregates_move_upstream)
{
	check_listing(SLOW_READS, ADVICE_OPTIMISED,
	              "Advice for r, at read\n"
	              "  OBSERVE  bytes\n"
	              "  FILTER   r.bytes > 0\n"
	              "  PACK     r.bytes > 4096, SUM(r.bytes)\n"
	              "\n"
	              "Advice for d, at done\n"
	              "  OBSERVE  status\n"
	              "  FILTER   d.status = 200\n"
	              "  UNPACK   r.bytes > 4096, SUM(r.bytes)\n"
	              "  EMIT     r.bytes > 4096, AVERAGE(r.bytes), SUM(r.bytes)\n");
}

TEST(plain_advice_leaves_all_to_the_sink)
{
	check_listing(SLOW_READS, ADVICE_PLAIN,
	              "Advice for r, at read\n"
	              "  OBSERVE  bytes\n"
	              "  PACK     r.bytes\n"
	              "\n"
	              "Advice for d, at done\n"
	              "  OBSERVE  status\n"
	              "  UNPACK   r.bytes\n"
	              "  FILTER   r.bytes > 0 And d.status = 200\n"
	              "  EMIT     r.bytes > 4096, AVERAGE(r.bytes), SUM(r.bytes)\n");
}

TEST(an_outer_filter_comes_after_a_named_querys_choice)
{
	check_listing(
		"q = From r In read, \"pread*\" Where r.ok Select r.n As n; "
		"From d In done Join p In MostRecentN(q, 2) On p -> d Where p.n > 1 Select COUNT",
		ADVICE_OPTIMISED,
		"Advice for p.r, at read, \"pread*\"\n"
		"  OBSERVE  ok, n\n"
		"  FILTER   p.r.ok\n"
		"  CLAIM\n"
		"  FILTER   p.r.n > 1\n"
		"  PACK     COUNT(p.r)  (keeps the most recent 2)\n"
		"\n"
		"Advice for d, at done\n"
		"  OBSERVE\n"
		"  UNPACK   COUNT(p.r)\n"
		"  EMIT     COUNT\n");
}

TEST(a_listing_cannot_steer_a_terminal)
{
	check_listing("From r In \"a\x1b[2J\" Select COUNT", ADVICE_OPTIMISED,
	              "Advice for r, at \"a\\x1b[2J\"\n"
	              "  OBSERVE\n"
	              "  EMIT     COUNT\n");
}

TEST(advice_is_for_its_names_and_globs)
{
	struct rig rig = rig_open("From r In read, \"GET /?/*\" Select COUNT", ADVICE_OPTIMISED);
	struct advice *advice = &rig.set->items[0];
	assert_true(advice_is_for(advice, "read"));
	assert_true(advice_is_for(advice, "GET /a/b/c"));
	assert_false(advice_is_for(advice, "reads"));
	assert_false(advice_is_for(advice, "GET /ab/c"));
	assert_false(advice_is_for(advice, ""));
	memset(advice, 'x', sizeof(*advice));
	assert_false(advice_is_for(advice, "read"));
	rig_close(&rig);
}

static void check_refusal(struct advice_set *set, const char *query, const char *want)
{
	struct plan *plan = plan_of(query);
	struct error err;
	uint32_t count = set->count;
	assert_int_equal(
		query_compile(plan, ADVICE_OPTIMISED, (struct query_label){ 1, 0 }, set, &err),
		-E2BIG);
	check_has(err.message, want);
	assert_int_equal(set->count, count);
	plan_free(plan);
}

TEST(a_query_that_is_too_large_is_told_why)
{
	static const struct {
		const char *start, *repeated, *end, *want;
		int times;
	} cases[] = {
		{ "From r In read Where r.n", " + r.n * 2", " > 0",
		  "for r is too large to run live: it needs more than 256 instructions", 100 },
		{ "From r In read Where r.s = \"", "text", "\"", "1024 bytes of constants", 300 },
		{ "From r In read Where r.", "name", " = 1", "names of its fields", 300 },
		{ "From r In ", "name", "", "names of its trace points", 300 },
	};
	struct advice_set *set = NEW(struct advice_set, 1);
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer query = { 0 };
		buffer_printf(&query, "%s", cases[i].start);
		for (int j = 0; j < cases[i].times; j++)
			buffer_printf(&query, "%s", cases[i].repeated);
		buffer_printf(&query, "%s Select COUNT", cases[i].end);
		check_refusal(set, query.data, cases[i].want);
		buffer_free(&query);
	}
	set->count = ADVICE_MAX - 1;
	check_refusal(set, SLOW_READS, "64 aliases in all: 63 are in use, and this one has 2");
	free(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_papers_query_has_the_papers_advice),
		cmocka_unit_test(filters_keys_and_aggregates_move_upstream),
		cmocka_unit_test(plain_advice_leaves_all_to_the_sink),
		cmocka_unit_test(an_outer_filter_comes_after_a_named_querys_choice),
		cmocka_unit_test(a_listing_cannot_steer_a_terminal),
		cmocka_unit_test(advice_is_for_its_names_and_globs),
		cmocka_unit_test(a_query_that_is_too_large_is_told_why),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
