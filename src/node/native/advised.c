#include "node/native/advised.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"
#include "base/units.h"
#include "node/native/code.h"
#include "node/queries/live_queries.h"

/* The rest of a function that the compiler has split would count its calls again. */
static bool is_point(struct module *module, const struct function *function)
{
	return function->whole == function && !function->is_remainder &&
	       !module_export(module, WIRE_AGENT_SYMBOL);
}

/* What the compiler, the linker and the SDK's header put into every program. */
static bool is_scaffolding(const struct function *function)
{
	static const char *const globs[] = {
		"_init",
		"_fini",
		"_start",
		"frame_dummy",
		"register_tm_clones",
		"deregister_tm_clones",
		"__do_global_dtors_aux",
		"__libc_csu_*",
		"_dl_relocate_static_pie",
		"_GLOBAL__sub_[ID]_*",
		"__static_initialization_and_destruction_*",
		"pythia_end",
		"pythia_*_",
		"pythia_site_of_*",
	};
	for (size_t i = 0; i < ARRAY_LEN(globs); i++) {
		if (fnmatch(globs[i], function->name->text, 0) == 0)
			return true;
	}
	return false;
}

/* The others count only by their exact names: '*' means the program's own. */
static bool is_listed(struct module *module, const struct function *function)
{
	return function_is_own(module, function) && !is_scaffolding(function);
}

static void describe(struct wire_advised_function *shared, const struct function *function,
                     const struct probed_function *probed, uint64_t advice)
{
	const struct signature *signature = &probed->signature;
	struct slice name = utf8_truncate(symbol_slice(function->name), sizeof(shared->name));
	memset(shared->name, 0, sizeof(shared->name));
	memcpy(shared->name, name.data, name.length);
	for (size_t value = 0; value < ARRAY_LEN(shared->values); value++) {
		const struct parameter *parameter = value == WIRE_VALUE_RESULT
		                                            ? &signature->result
		                                            : &signature->arguments[value];
		struct wire_parameter *out = &shared->values[value];
		snprintf(out->name, sizeof(out->name), "%s",
		         parameter->name ? parameter->name->text : "");
		out->bytes = parameter->bytes;
		out->is_signed = parameter->is_signed;
		out->is_hidden = probed->hidden_values >> value & 1;
	}
	wire_store(&shared->advice, advice);
}

static void advise(struct scope scope, struct module *module, const struct function *code,
                   uint64_t advice)
{
	struct probes *probes = scope.probes;
	uint32_t index =
		probes_add_function(probes, scope.service, module, code, code->name, false);
	struct probed_function *function = &probes->functions.items[index];
	function->is_queried = true;
	if (probes->advised_count == WIRE_ADVISED_FUNCTIONS ||
	    !probes_add_entry(probes, index, module, code))
		return;
	struct wire_queries *shared = &collector_region(probes->collector)->shared->queries;
	describe(&shared->functions[probes->advised_count], code, function, advice);
	function->advised = ++probes->advised_count;
}

void advised_discover(struct scope scope, struct module *module, const struct live_queries *queries)
{
	size_t count = 0;
	const struct function *functions =
		queries && queries->set ? module_functions(module, &count) : NULL;
	for (size_t i = 0; i < count; i++) {
		const struct function *function = &functions[i];
		uint64_t advice = wire_advice_for(queries->set, function->name->text);
		if (advice && is_point(module, function) &&
		    (is_listed(module, function) || live_queries_spell(queries, function->name)))
			advise(scope, module, function, advice);
	}
}

void advised_rediscover(struct crew *crew)
{
	crew->probes->advised_count = 0;
	vec_for_each(function, &crew->probes->functions) {
		function->advised = 0;
		function->is_queried = function->was_displaced = false;
	}
	vec_for_each(met, &crew->met_modules)
		advised_discover((struct scope){ crew->probes, met->service, NULL }, met->module,
		                 crew->options->queries);
}

static void add_exports(struct catalogue *catalogue, struct catalogue_point *point,
                        const struct signature *signature, bool with_registers)
{
	for (size_t i = 0; i < WIRE_VALUE_ARGUMENTS; i++) {
		if (signature->arguments[i].name)
			catalogue_add_export(catalogue, point, signature->arguments[i].name);
		char position[] = { 'a', 'r', 'g', (char)('0' + i), '\0' };
		if (with_registers)
			catalogue_add_export(catalogue, point, symbol_of(position));
	}
	if (signature->result.name || with_registers)
		catalogue_add_export(catalogue, point, SYMBOL("return"));
}

static void list_module(struct catalogue *catalogue, const struct symbol *service,
                        struct module *module, bool with_exports)
{
	size_t count = 0;
	const struct function *functions = module_functions(module, &count);
	for (const struct function *function = functions; function < functions + count;
	     function++) {
		if (!is_listed(module, function) || !is_point(module, function) ||
		    strstr(function->name->text, "+0x"))
			continue;
		struct catalogue_point *point = catalogue_add(catalogue, function->name, service);
		if (!with_exports)
			continue;
		struct signature signature = source_signature(module, function);
		add_exports(catalogue, point, &signature, false);
	}
}

void advised_list_points(const struct crew *crew, bool with_all_exports,
                         struct catalogue *catalogue)
{
	vec_for_each(met, &crew->met_modules)
		list_module(catalogue, met->service, met->module, with_all_exports);
	vec_for_each(function, &crew->probes->functions) {
		if (function->is_queried)
			add_exports(catalogue,
			            catalogue_add(catalogue, function->function->name,
			                          function->service),
			            &function->signature, true);
	}
}

static const char *obstacle_of(const struct probed_function *function)
{
	enum obstacle obstacle = site_of_entry(function->module, function->function).obstacle;
	return obstacle ? obstacle_text(obstacle)
	                : "another patch or a debugger has its first bytes";
}

void advised_warn(const struct probes *probes, struct warnings *warnings)
{
	size_t count = 0;
	const struct probed_function *first = NULL;
	vec_for_each(function, &probes->functions) {
		if (function->is_queried && (!function->advised || function->was_displaced))
			first = count++ ? first : function;
	}
	if (first && probes->advised_count == WIRE_ADVISED_FUNCTIONS)
		warnings_add(warnings,
		             "the queries miss the calls of %s function%s: they can have at most "
		             "%s, so narrow the pattern",
		             count_text(count).text, plural(count),
		             count_text(WIRE_ADVISED_FUNCTIONS).text);
	else if (first)
		warnings_add(warnings,
		             "the queries miss the calls of %zu function%s, such as %s: %s", count,
		             plural(count), first->function->name->text, obstacle_of(first));
}
