/* What native tracing makes of records and findings, given programs' files and no process. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "node/decode.h"
#include "node/native/annotate.h"
#include "node/native/labels.h"
#include "node/native/recruiter.h"
#include "support/unit.h"

#define SERVICE SYMBOL("shop")
#define ABSENT (-1)
#define ADDRESS INT64_C(0x7f12345678f0)

static struct probes probes;
static struct crew crew;

static int set_up(void **state __attribute__((unused)))
{
	probes = (struct probes){ 0 };
	crew = (struct crew){ .probes = &probes, .modules = module_cache_new() };
	return collector_open(WIRE_CLOCK_MONOTONIC, &probes.collector, &(struct error){ 0 });
}

static int tear_down(void **state __attribute__((unused)))
{
	crew_free(&crew);
	collector_close(probes.collector);
	probes_free(&probes);
	return 0;
}

/* Makes a point of the first of the program's functions that has an argument. */
static const struct probed_function *probe_function_of(const char *program)
{
#ifndef __x86_64__
	skip();
#endif
	struct module *module = NULL;
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	assert_int_equal(module_open(crew.modules, fd, program, "", &module, &(struct error){ 0 }),
	                 0);
	size_t count = 0;
	const struct function *function = module_functions(module, &count);
	for (; count && !source_signature(module, function).arguments[0].name; count--)
		function++;
	assert_true(count);
	uint32_t index =
		probes_add_function(&probes, SERVICE, module, function, function->name, false);
	return &probes.functions.items[index];
}

/* The variable that comes of a call with this in its first register. */
static int64_t variable_of_call(const struct probed_function *function, int64_t bits)
{
	struct attribute value = attribute_int(raw_value_key(0), bits);
	struct span span = { .name = function->name,
		             .resource = resource_intern(SERVICE, (struct attributes){ 0 }),
		             .attributes = { &value, 1 } };
	struct trace trace = { .spans = &span, .span_count = 1 };
	struct arena arena = { 0 };
	labels_apply(&crew, &(struct observation){ 0 }, &trace, &arena);
	arena_free(&arena);
	const struct attribute *found = attributes_find(span.attributes, SYMBOL("arg0"));
	return found ? found->integer : ABSENT;
}

TEST(a_register_that_has_held_a_pointer_is_no_variable)
{
	const struct probed_function *function = probe_function_of(WORKER_STRIPPED);
	assert_int_equal(variable_of_call(function, 7), 7);
	assert_int_equal(variable_of_call(function, ADDRESS), ABSENT);
	assert_int_equal(variable_of_call(function, 0), ABSENT);
}

static bool is_said_to_be_stripped(const char *program)
{
	struct frame frame = { SERVICE, probe_function_of(program)->name };
	struct report report = { .instrumentation = NEW(struct instrumentation, 1) };
	vec_push(&report.findings,
	         (struct finding){ .blamed = frame, .stack = { frame }, .stack_count = 1 });
	annotate_report(&crew, &report);
	bool is_said = report.warnings.texts.count &&
	               strstr(report.warnings.texts.items[0], "worker_stripped is stripped");
	assert_int_equal(report.warnings.texts.count, is_said);
	report_free(&report);
	return is_said;
}

TEST(a_finding_in_a_stripped_program_says_how_to_get_names)
{
	assert_false(is_said_to_be_stripped(WORKER));
	assert_true(is_said_to_be_stripped(WORKER_STRIPPED));
}

static int64_t switched_ns_at(int64_t now_ns)
{
	struct observation observation = { .now_ns = now_ns, .switched_ns = 1 };
	crew_allow_for_late_patches(&crew, &observation);
	return observation.switched_ns;
}

TEST(a_switch_is_made_only_once_every_process_has_its_patches)
{
	vec_push(&crew.members, (struct crew_member){ 0 });
	assert_int_equal(switched_ns_at(10), 1);
	crew.members.items->put_off_ns = monotonic_ns();
	assert_true(switched_ns_at(20) > 20);
	crew.members.items->put_off_ns = 0;
	assert_int_equal(switched_ns_at(30), 30);
	assert_int_equal(switched_ns_at(40), 30);
}

TEST(no_descriptor_is_kept_of_a_root_that_has_ended_or_is_known)
{
	struct recruiter recruiter = { .crew = &crew };
	pid_t child = fork();
	if (!child)
		_exit(pause());
	assert_true(child > 0);
	recruiter_follow_descendants(&recruiter, child);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	recruiter_follow_descendants(&recruiter, getpid());
	recruiter_follow_descendants(&recruiter, getpid());
	assert_int_equal(recruiter.roots.count, 1);
	assert_true(recruiter_has_living_root(&recruiter));
	recruiter_free(&recruiter);
}

#define WITH_CREW(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_CREW(a_register_that_has_held_a_pointer_is_no_variable),
		WITH_CREW(a_finding_in_a_stripped_program_says_how_to_get_names),
		WITH_CREW(a_switch_is_made_only_once_every_process_has_its_patches),
		WITH_CREW(no_descriptor_is_kept_of_a_root_that_has_ended_or_is_known),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
