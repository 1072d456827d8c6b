/* What `pythia doctor` cannot show; tests/commands/test_doctor.py has the rest. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checkup/seccomp.h"
#include "support/unit.h"

struct patient {
	pid_t pid;
	int input_fd;
};

static struct patient patient_start(const char *condition)
{
	int input[2], output[2];
	assert_int_equal(pipe2(input, O_CLOEXEC), 0);
	assert_int_equal(pipe2(output, O_CLOEXEC), 0);
	pid_t pid = fork();
	if (pid == 0) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		execl(PATIENT, PATIENT, condition, NULL);
		_exit(127);
	}
	close(input[0]);
	close(output[1]);
	char ready[16];
	assert_true(read(output[0], ready, sizeof(ready)) > 0);
	close(output[0]);
	return (struct patient){ pid, input[1] };
}

static void patient_finish_unharmed(struct patient patient)
{
	int status;
	close(patient.input_fd);
	assert_int_equal(waitpid(patient.pid, &status, 0), patient.pid);
	assert_int_equal(status, 0);
}

/* The finding of the worst check; empty if all passed. */
static struct check examine(pid_t pid, struct module_cache *cache, bool has_agent)
{
	check_list checks = { 0 };
	checkup_process(pid, cache, has_agent, &checks);
	const struct check *worst = checkup_worst(&checks);
	struct check result = worst ? *worst : (struct check){ 0 };
	vec_free(&checks);
	return result;
}

static void skip_unless_filters_are_readable(void)
{
	struct task_status self;
	assert_int_equal(task_status_read(getpid(), &self), 0);
	if (!seccomp_may_read_filters(&self))
		skip();
}

TEST(a_loaded_agent_needs_no_calls_for_injection)
{
	skip_unless_filters_are_readable();
	struct module_cache *cache = module_cache_new();
	struct patient patient = patient_start("no-socketpair");
	assert_non_null(strstr(examine(patient.pid, cache, false).finding, "socketpair"));
	assert_string_equal(examine(patient.pid, cache, true).finding, "");
	patient_finish_unharmed(patient);

	patient = patient_start("no-new-code");
	struct check check = examine(patient.pid, cache, true);
	assert_non_null(strstr(check.finding, "mmap (anonymous code)"));
	assert_null(strstr(check.finding, "from a file"));
	patient_finish_unharmed(patient);
	module_cache_free(cache);
}

TEST(reading_filters_interrupts_no_system_call)
{
	skip_unless_filters_are_readable();
	struct module_cache *cache = module_cache_new();
	struct patient patient = patient_start("harmless-filter");
	for (int round = 0; round < 200; round++)
		assert_string_equal(examine(patient.pid, cache, false).finding, "");
	patient_finish_unharmed(patient);
	module_cache_free(cache);
}

TEST(we_do_not_examine_ourselves)
{
	assert_non_null(strstr(examine(getpid(), NULL, false).finding, "Pythia itself"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loaded_agent_needs_no_calls_for_injection),
		cmocka_unit_test(reading_filters_interrupts_no_system_call),
		cmocka_unit_test(we_do_not_examine_ourselves),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
