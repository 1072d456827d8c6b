#include <limits.h>

#include "base/json_writer.h"
#include "base/text.h"
#include "base/units.h"
#include "checkup/checkup.h"
#include "cli/command.h"
#include "cli/html.h"
#include "cli/output.h"

#define SCHEMA 1
#define OUTCOME_WIDTH 8
#define SUBJECT_WIDTH 13
#define LIBRARIES_LISTED_MAX 3

static void write_row(FILE *out, const char *outcome, const char *subject, const char *text)
{
	text_print_line(out, "%-*s %-*s %s", OUTCOME_WIDTH, outcome, SUBJECT_WIDTH, subject, text);
}

static void write_obstacles(FILE *out, const struct site_census *sites)
{
	for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_COUNT; obstacle++) {
		if (!sites->by_obstacle[obstacle])
			continue;
		char text[128];
		snprintf(text, sizeof(text), "%7s cannot: %s",
		         count_text(sites->by_obstacle[obstacle]).text, obstacle_text(obstacle));
		write_row(out, "", "", text);
	}
}

/* The checks of code come last, and the program's is the first of them. */
static size_t count_libraries(const check_list *checks)
{
	size_t modules = 0;
	vec_for_each(check, checks)
		modules += check->code.module != NULL;
	return modules ? modules - 1 : 0;
}

static void write_libraries(FILE *out, const struct check *libraries, size_t count)
{
	enum check_outcome outcome = CHECK_PASSED;
	size_t described = 0, sites = 0, probeable = 0;
	for (const struct check *check = libraries; check < libraries + count; check++) {
		outcome = check->outcome == CHECK_PASSED ? outcome : check->outcome;
		described += check->code.has_debug_information;
		sites += check->code.sites.total;
		probeable += check->code.sites.by_obstacle[OBSTACLE_NONE];
	}
	char text[256];
	snprintf(text, sizeof(text),
	         "Of %zu libraries, %zu with debug information, %s of %s call sites can be probed. "
	         "--json lists each.",
	         count, described, count_text(probeable).text, count_text(sites).text);
	write_row(out, check_outcome_name(outcome), libraries->subject, text);
}

static void write_text(FILE *out, pid_t pid, const check_list *checks)
{
	static const char *const verdicts[] = {
		[CHECK_PASSED] = "can be traced",
		[CHECK_LIMITED] = "can be traced, within these limits",
		[CHECK_REFUSED] = "cannot be traced with probes",
	};
	const char *last_advice = "";
	size_t libraries = count_libraries(checks);
	size_t listed = checks->count - (libraries > LIBRARIES_LISTED_MAX ? libraries : 0);
	for (const struct check *check = checks->items; check < checks->items + listed; check++) {
		write_row(out, check_outcome_name(check->outcome), check->subject, check->finding);
		write_obstacles(out, &check->code.sites);
		if (check->advice[0] && strcmp(check->advice, last_advice) != 0)
			write_row(out, "", "", check->advice);
		last_advice = check->advice;
	}
	if (listed < checks->count)
		write_libraries(out, checks->items + listed, libraries);
	if (pid)
		fprintf(out, "\nProcess %d %s.\n", pid, verdicts[checkup_outcome(checks)]);
	else
		fprintf(out, "\nPrograms on this host %s.\n", verdicts[checkup_outcome(checks)]);
	if (pid && checkup_worst(checks) && check_leaves_outside(checkup_worst(checks)))
		fprintf(out,
		        "With eBPF, `pythia attach --no-inject %d` can diagnose it from outside.\n",
		        pid);
}

static void write_code_json(struct json_writer *json, const struct code_figures *code)
{
	json_write_object(json, "code");
	json_write_string(json, "module", code->module->text);
	json_write_int(json, "functions", code->functions);
	json_write_int(json, "named_functions", code->named_functions);
	json_write_bool(json, "debug_information", code->has_debug_information);
	json_write_int(json, "call_sites", code->sites.total);
	json_write_int(json, "probeable_call_sites", code->sites.by_obstacle[OBSTACLE_NONE]);
	json_write_array(json, "obstacles");
	for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_COUNT; obstacle++) {
		if (!code->sites.by_obstacle[obstacle])
			continue;
		json_write_object(json, NULL);
		json_write_string(json, "reason", obstacle_text(obstacle));
		json_write_int(json, "call_sites", code->sites.by_obstacle[obstacle]);
		json_write_object_end(json);
	}
	json_write_array_end(json);
	json_write_object_end(json);
}

static void write_json(FILE *out, pid_t pid, const check_list *checks)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_int(&json, "schema", SCHEMA);
	if (pid)
		json_write_int(&json, "pid", pid);
	json_write_string(&json, "verdict", check_outcome_name(checkup_outcome(checks)));
	json_write_array(&json, "checks");
	vec_for_each(check, checks) {
		json_write_object(&json, NULL);
		check_write_json(&json, check);
		if (check->code.module)
			write_code_json(&json, &check->code);
		json_write_object_end(&json);
	}
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
}

static int write_page(const struct options *options, pid_t pid, const check_list *checks,
                      struct error *err)
{
	struct buffer json = { 0 };
	FILE *out = buffer_open(&json);
	write_json(out, pid, checks);
	fclose(out);
	struct dossier_material material = { .own_route = "/doctor", .own_answer = json.data };
	int rc = html_write(options, material, err);
	buffer_free(&json);
	return rc;
}

static void examine_process(pid_t pid, check_list *checks)
{
	struct module_cache *cache = module_cache_new();
	checkup_process(pid, cache, false, checks);
	if (checkup_outcome(checks) != CHECK_REFUSED)
		checkup_code(pid, cache, checks);
	module_cache_free(cache);
}

/* 0 unless the operands are one process id. */
static pid_t pid_in(const string_list *operands)
{
	int64_t number;
	if (operands->count != 1 || !slice_to_int(slice_of(operands->items[0]), &number))
		return 0;
	return number > 0 && number <= INT_MAX ? (pid_t)number : 0;
}

static int check_operands(const struct options *options, struct error *err)
{
	if (options->inputs.count && !pid_in(&options->inputs))
		return error_set(err, -EINVAL, "doctor takes one process id, or none");
	return 0;
}

static int run(const struct options *options, struct error *err)
{
	pid_t pid = pid_in(&options->inputs);
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;

	check_list checks = { 0 };
	if (pid)
		examine_process(pid, &checks);
	else
		checkup_host(&checks);
	if (options->json)
		write_json(output.stream, pid, &checks);
	else
		write_text(output.stream, pid, &checks);
	rc = output_close(&output, err) ?: write_page(options, pid, &checks, err);
	vec_free(&checks);
	return rc;
}

const struct command command_doctor = {
	.name = "doctor",
	.operands = "[PID]",
	.summary = "Say whether this host or a process can be traced, and what to do if not",
	.example = "$(pgrep -o nginx)",
	.flag_groups = FLAGS_JSON,
	.check_operands = check_operands,
	.run = run,
};
