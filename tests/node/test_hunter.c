#include "base/units.h"
#include "node/hunt/hunter.h"
#include "support/unit.h"

#define THRESHOLD_MS 100
#define SAMPLES_MAX 32
#define DEPTH_MAX 8
#define TID 7

static struct config config;
static struct hunter *hunter;
static struct report report;

static int set_up(void **state)
{
	(void)state;
	config = config_default();
	hunter = hunter_new(THRESHOLD_MS * NS_PER_MS, &config);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	report_free(&report);
	hunter_free(hunter);
	config_free(&config);
	return 0;
}

static struct spell spell_of(const char *type, uint64_t number, int64_t start_ms, int64_t end_ms)
{
	return (struct spell){
		.thread = { SYMBOL("shop"), SYMBOL("loop"), TID, TID },
		.request = { type ? symbol_of(type) : NULL, .number = number },
		.start_ns = start_ms * NS_PER_MS,
		.end_ns = end_ms * NS_PER_MS,
	};
}

/* Each word is a sample on the processor, and each letter a function. Capitals are a library's.
 * After a `*`, the sample stands for ten times as long. */
static void add(struct spell spell, const char *stacks)
{
	struct hunt_frame frames[SAMPLES_MAX][DEPTH_MAX] = { 0 };
	struct hunt_sample samples[SAMPLES_MAX];
	for (struct slice rest = slice_of(stacks); rest.length; spell.sample_count++) {
		struct slice word = slice_cut(&rest, ' ');
		bool is_heavy = slice_starts_with(word, "*");
		word = (struct slice){ word.data + is_heavy, word.length - is_heavy };
		size_t i = spell.sample_count;
		for (size_t level = 0; level < word.length; level++) {
			frames[i][level].name =
				symbol_intern((struct slice){ word.data + level, 1 });
			frames[i][level].is_own = word.data[level] >= 'a';
		}
		samples[i] = (struct hunt_sample){ spell.start_ns + (int64_t)i * NS_PER_MS,
			                           (is_heavy ? 10 : 1) * NS_PER_MS,
			                           WAIT_CPU,
			                           NULL,
			                           frames[i],
			                           word.length };
	}
	spell.samples = samples;
	hunter_add_spell(hunter, &spell);
}

static void add_late(uint64_t number, int64_t arrived_ms, int64_t read_ms, int64_t answered_ms)
{
	struct spell spell = spell_of("GET", number, 0, 0);
	hunter_add_late_request(hunter,
	                        &(struct late_request){ spell.thread, spell.request,
	                                                arrived_ms * NS_PER_MS, read_ms * NS_PER_MS,
	                                                .answered_ns = answered_ms * NS_PER_MS });
}

/* "sign operation count", best first. */
static void expect(const char *findings)
{
	hunter_settle(hunter, 0, true);
	hunter_report(hunter, &report);
	struct buffer text = { 0 };
	vec_for_each(finding, &report.findings)
		buffer_printf(&text, "%s%s %s %d", text.length ? ", " : "",
		              stall_sign_name(finding->stall.sign), finding->blamed.name->text,
		              (int)finding->stall.count);
	assert_string_equal(text.data ?: "", findings);
	buffer_free(&text);
}

TEST(blames_the_innermost_own_function_that_has_most_of_the_time)
{
	add(spell_of("A", 1, 0, 300), "mafX mafX mafY maf mb");
	add(spell_of("B", 2, 1000, 1200), "mgh mgi mgh mgi mgj");
	expect("slow_request f 1, slow_request g 1");
}

TEST(is_not_swayed_by_one_sample_that_stands_for_long)
{
	add(spell_of("A", 1, 0, 200), "mfg mfh mfg mfh *mfg mfh mfg mfh mfg");
	expect("slow_request f 1");
}

TEST(needs_no_whole_stacks)
{
	add(spell_of("A", 1, 0, 200), "mrrr rrrrrrr rrrrrs mrr");
	expect("slow_request r 1");
}

TEST(tells_a_helpers_callers_apart_and_counts_repeats)
{
	add(spell_of("A", 1, 0, 200), "mah mah");
	add(spell_of("A", 2, 1000, 1200), "mbh mbh");
	add(spell_of("B", 3, 2000, 2200), "mah mah");
	expect("slow_request h 2, slow_request h 1");
	assert_int_equal(report.findings.items[0].other_group_count, 1);
}

TEST(takes_a_function_and_its_busiest_callee_for_one_cause)
{
	add(spell_of("A", 1, 0, 200), "mfg mfg mfg mfg mfg mfg mfg mfg mf");
	add(spell_of("A", 2, 1000, 1200), "mfg mfg mfg mfg mf mf mf mf");
	expect("slow_request g 2");
}

TEST(joins_what_few_samples_had_made_to_seem_several_causes)
{
	add(spell_of("A", 1, 0, 200), "mfg mfg");
	add(spell_of("B", 2, 1000, 1300), "mfh");
	add(spell_of("A", 3, 2000, 2200), "mk");
	assert_int_equal(hunter_settle(hunter, 3 * NS_PER_S, false).findings.count, 3);
	add(spell_of("A", 4, 3000, 3200), "mfg mfh");
	add(spell_of("A", 5, 4000, 4200), "mfh mfh");
	add_late(6, 1000, 1300, 1301);
	expect("slow_request f 4, slow_request k 1, queued_behind f 1");
	const struct finding *joined = &report.findings.items[0];
	assert_int_equal(joined->examples[0].latency_ns, 300 * NS_PER_MS);
	assert_int_equal(joined->other_group_count, 1);
}

TEST(keeps_a_function_apart_from_a_callee_that_enough_samples_never_showed)
{
	add(spell_of("A", 1, 0, 300), "mf mf mf mf mf");
	add(spell_of("A", 2, 1000, 1200), "mfg mfg mfg mfg mfg");
	expect("slow_request f 1, slow_request g 1");
}

TEST(blames_the_run_queue_only_for_what_would_else_be_quick)
{
	struct spell stretched = spell_of("A", 1, 0, 500), starved = spell_of("A", 2, 1000, 1200);
	stretched.waits_ns[WAIT_CPU] = starved.waits_ns[WAIT_CPU] = 3;
	stretched.waits_ns[WAIT_RUNQUEUE] = starved.waits_ns[WAIT_RUNQUEUE] = 7;
	add(stretched, "mf");
	add(starved, "mf");
	expect("slow_request f 1, slow_request f 1");
	assert_int_equal(report.findings.items[0].wait.kind, WAIT_CPU);
	assert_int_equal(report.findings.items[1].wait.kind, WAIT_RUNQUEUE);
}

TEST(waits_for_the_spell_that_explains_a_late_request)
{
	add_late(1, 0, 0, 201);
	add_late(2, 10, 200, 201);
	assert_int_equal(hunter_settle(hunter, 700 * NS_PER_MS, false).findings.count, 0);
	add(spell_of("KEYS", 1, 0, 200), "mk");
	expect("slow_request k 1, queued_behind k 1");
	const struct finding *victims = &report.findings.items[1];
	assert_string_equal(victims->group->text, "shop GET");
	assert_string_equal(victims->wait.blocker.request->text, "KEYS");
	assert_string_equal(victims->wait.blocker.trace.text,
	                    report.findings.items[0].examples[0].trace.text);
}

TEST(a_short_or_idle_spell_counts_only_if_it_made_a_request_late)
{
	struct spell idle = spell_of(NULL, 0, 1000, 1500);
	idle.may_be_idle = true;
	add(idle, "mi");
	add(spell_of("A", 1, 0, 70), "ma");
	add(spell_of("B", 2, 2000, 2070), "mb");
	add_late(3, 2000, 2070, 2110);
	expect("slow_request b 1, queued_behind b 1");
}

TEST(a_long_poll_is_no_victim_of_a_stall_within_it)
{
	add(spell_of(NULL, 0, 1000, 1200), "mt");
	add_late(1, 0, 0, 5000);
	add_late(2, 6000, 6200, 6201);
	expect("outside_request t 1, set_aside GET 1, in_queue (socket queue) 1");
}

TEST(leaves_out_what_is_ignored_and_its_victims)
{
	assert_int_equal(config_parse(&config, slice_of("ignore: [t]"), &(struct error){ 0 }), 0);
	add(spell_of(NULL, 0, 0, 200), "mtu");
	add_late(1, 0, 200, 201);
	expect("");
}

TEST(publishes_few_examples_however_many_stalls)
{
	size_t published = 0;
	for (int64_t i = 0; i < 100; i++) {
		add(spell_of("A", i + 1, 1000 * i, 1000 * i + 200 + i), "mf mfg");
		published += hunter_settle(hunter, (i + 1) * NS_PER_S, false).trace_count;
	}
	expect("slow_request f 100");
	assert_in_range(published, FINDING_EXAMPLES_MAX, 2 * FINDING_EXAMPLES_MAX);
	assert_int_equal(report.findings.items[0].stall.longest_ns, 299 * NS_PER_MS);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(blames_the_innermost_own_function_that_has_most_of_the_time),
		CASE(is_not_swayed_by_one_sample_that_stands_for_long),
		CASE(needs_no_whole_stacks),
		CASE(tells_a_helpers_callers_apart_and_counts_repeats),
		CASE(takes_a_function_and_its_busiest_callee_for_one_cause),
		CASE(joins_what_few_samples_had_made_to_seem_several_causes),
		CASE(keeps_a_function_apart_from_a_callee_that_enough_samples_never_showed),
		CASE(blames_the_run_queue_only_for_what_would_else_be_quick),
		CASE(waits_for_the_spell_that_explains_a_late_request),
		CASE(a_short_or_idle_spell_counts_only_if_it_made_a_request_late),
		CASE(a_long_poll_is_no_victim_of_a_stall_within_it),
		CASE(leaves_out_what_is_ignored_and_its_victims),
		CASE(publishes_few_examples_however_many_stalls),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
