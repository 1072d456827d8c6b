/* How much of a process's code has names, source lines and room for probes. */
#include "base/text.h"
#include "base/units.h"
#include "binary/source.h"
#include "checkup/check.h"
#include "wire/agent.h"

/* Start-up code never has debug information, so one function does not tell. */
#define FUNCTIONS_TO_TRY 64
#define GOOD_SHARE 0.99

static bool has_name(const struct function *function)
{
	return !strstr(function->name->text, "+0x");
}

static struct code_figures measure(struct module *module)
{
	struct code_figures code = { .module = module_name(module), .sites = sites_census(module) };
	size_t count;
	const struct function *functions = module_functions(module, &count);
	for (size_t i = 0; i < count; i++) {
		if (functions[i].whole != &functions[i])
			continue;
		code.functions++;
		code.named_functions += has_name(&functions[i]);
	}
	for (size_t i = 0; i < count && !code.has_debug_information;
	     i += count / FUNCTIONS_TO_TRY + 1)
		code.has_debug_information = source_of_function(module, &functions[i]).file != NULL;
	return code;
}

static void check_module(struct module *module, check_list *checks)
{
	struct code_figures code = measure(module);
	size_t total = code.sites.total, usable = code.sites.by_obstacle[OBSTACLE_NONE];
	/* Rounded down, so that 100% means all. */
	double share = total ? (double)(size_t)(usable * 1000 / total) / 1000 : 1;

	bool is_full = code.has_debug_information && share >= GOOD_SHARE;
	struct check *check = check_add(checks, "code", is_full ? CHECK_PASSED : CHECK_LIMITED,
	                                "%.80s has names for %s of %s function%s, and %sdebug "
	                                "information. Of %s call site%s, %.1f%% can be probed.",
	                                code.module->text, count_text(code.named_functions).text,
	                                count_text(code.functions).text, plural(code.functions),
	                                code.has_debug_information ? "" : "no ",
	                                count_text(total).text, plural(total), share * 100);
	check->code = code;
	if (!code.has_debug_information)
		check_advise(check, "For all names, source lines and arguments, install its "
		                    "-dbgsym package, or build it with -g and do not strip it.");
	else if (!is_full)
		check_advise(check, "The time of a call that cannot be probed counts as its "
		                    "caller's. Pythia's SDK can put a span around it.");
}

void checkup_code(pid_t pid, struct module_cache *cache, check_list *checks)
{
	struct target *target = check_open_target(pid, cache, checks);
	if (!target)
		return;
	vec_for_each(mapped, &target->modules) {
		bool is_ours = module_export(mapped->module, WIRE_AGENT_SYMBOL);
		if (mapped->is_program || !(module_is_system(mapped->module) || is_ours))
			check_module(mapped->module, checks);
	}
	target_close(target);
}
