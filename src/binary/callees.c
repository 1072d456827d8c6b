/* The functions that notice a probe between them and their caller. */
#include "binary/survey.h"

static bool is_among(const char *name, const char *const *names)
{
	for (; *names; names++)
		if (*name == **names && strcmp(name, *names) == 0)
			return true;
	return false;
}

static enum obstacle obstacle_by_name(const struct symbol *symbol)
{
	/* Without their leading underscores. */
	static const char *const return_twice[] = {
		"setjmp", "sigsetjmp",  "savectx",
		"vfork",  "getcontext", "swapcontext",
		"clone",  "clone3",     "ITM_beginTransaction",
		NULL,
	};
	static const char *const read_return_address[] = {
		"dlopen",
		"dlmopen",
		"dlsym",
		"dlvsym",
		"dl_iterate_phdr",
		"mcount",
		"fentry__",
		"morestack",
		"morestack_non_split",
		"morestack_large_model",
		NULL,
	};
	const char *name = symbol->text + strspn(symbol->text, "_");
	if (is_among(name, return_twice))
		return OBSTACLE_RETURNS_TWICE;
	if (is_among(name, read_return_address) ||
	    slice_starts_with(slice_of(name), "x86_indirect_thunk") ||
	    slice_starts_with(slice_of(name), "llvm_retpoline"))
		return OBSTACLE_READS_RETURN_ADDRESS;
	return OBSTACLE_NONE;
}

static enum obstacle own_obstacle(struct module *module, const struct function *function)
{
	enum obstacle obstacle = obstacle_by_name(function->name);
	if (obstacle)
		return obstacle;
	/* These need no name, as in stripped code. Retpolines call their own middle. */
	if (survey_facts(module, function)->calls_own_middle ||
	    code_fetches_return_address(function_code(module, function)))
		return OBSTACLE_READS_RETURN_ADDRESS;
	return OBSTACLE_NONE;
}

enum obstacle callee_obstacle(struct module *module, const struct call_site *site)
{
	uint64_t target = site->target;
	if (site->import) {
		enum obstacle obstacle = obstacle_by_name(site->import);
		if (obstacle)
			return obstacle;
		target = module_export(module, site->import->text);
	}
	const struct function *callee = module_function_at(module, target);
	return callee ? survey_facts(module, callee)->as_callee : OBSTACLE_NONE;
}

/* A tail call hands its return address on. Returns whether it learned anything. */
static bool inherit_from_tail_calls(struct module *module, struct facts *facts)
{
	for (size_t i = 0; i < facts->site_count && !facts->as_callee; i++) {
		const struct call_site *site = &module->survey->sites.items[facts->first_site + i];
		if (site->is_tail)
			facts->as_callee = callee_obstacle(module, site);
		if (facts->as_callee)
			return true;
	}
	return false;
}

void callees_judge(struct module *module)
{
	vec_for_each(function, &module->functions)
		if (function->whole == function)
			survey_facts(module, function)->as_callee = own_obstacle(module, function);
	for (bool has_learned = true; has_learned;) {
		has_learned = false;
		vec_for_each(function, &module->functions)
			has_learned |=
				inherit_from_tail_calls(module, survey_facts(module, function));
	}
}
