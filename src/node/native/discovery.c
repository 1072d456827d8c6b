#include "node/native/discovery.h"

#include "base/buffer.h"
#include "node/native/code.h"

#define SAMPLES_KEPT_MAX 256

_Static_assert(QUEUE_KEY_RETURN == WIRE_VALUE_RESULT, "keys are passed on as they are");

static uint32_t add_code(struct scope scope, struct code code, bool is_pinned)
{
	return probes_add_function(scope.probes, scope.service, code.module, code.function,
	                           code.function->name, is_pinned);
}

static void add_points(const struct probes *probes, uint32_t index, index_list *points)
{
	if (index == PROBED_NONE || !probes->functions.items[index].probes.count)
		return;
	const struct probed_function *function = &probes->functions.items[index];
	vec_push(points, function->point);
	for (size_t value = 0; value < ARRAY_LEN(function->variables); value++) {
		if (function->variables[value] != PROBED_NONE)
			vec_push(points, function->variables[value]);
	}
}

static const struct symbol *name_of_indirect(struct module *module, const struct call_site *site)
{
	const struct function *part = module_function_at(module, site->address);
	struct buffer text = { 0 };
	buffer_printf(&text, "(indirect call in %s)",
	              (part ? part->whole->name : module_name(module))->text);
	const struct symbol *name = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return name;
}

static struct code callee_of(struct scope scope, struct module *module,
                             const struct call_site *site)
{
	if (site->import)
		return code_at(scope.target, target_export(scope.target, site->import->text));
	const struct function *part =
		site->target ? module_function_at(module, site->target) : NULL;
	return (struct code){ module, part ? part->whole : NULL, site->target };
}

/* The function that a site calls, with a probe there or else at its entry. */
static uint32_t add_site(struct scope scope, struct module *module, const struct call_site *site,
                         bool is_pinned)
{
	struct code callee = callee_of(scope, module, site);
	bool is_agent = callee.module && module_export(callee.module, WIRE_AGENT_SYMBOL);
	uint32_t index = PROBED_NONE;
	if (code_is_own(callee))
		index = add_code(scope, callee, is_pinned);
	else if (site->import && !is_agent && !site->is_tail)
		index = probes_add_function(scope.probes, scope.service, callee.module, NULL,
		                            site->import, is_pinned);
	else if (!site->import && !site->target && !site->is_tail)
		index = probes_add_function(scope.probes, scope.service, NULL, NULL,
		                            name_of_indirect(module, site), is_pinned);

	if (index != PROBED_NONE && !probes_add_site(scope.probes, index, module, site) &&
	    code_is_own(callee))
		probes_add_entry(scope.probes, index, callee.module, callee.function);
	return index;
}

/* Behind a pointer, a callback or a tail call, a function's entry is the one place that it alone
 * passes. */
static void discover_call(struct scope scope, struct code caller, struct code callee,
                          index_list *points)
{
	const struct call_site *site =
		code_is_own(caller) ? site_returning_to(caller.module, caller.address + 1) : NULL;
	bool is_direct = site && (site->target || site->import);
	if (is_direct)
		add_points(scope.probes, add_site(scope, caller.module, site, false), points);
	if (!code_is_own(callee) ||
	    (is_direct && callee_of(scope, caller.module, site).function == callee.function))
		return;

	uint32_t index = add_code(scope, callee, false);
	if (!probes_add_entry(scope.probes, index, callee.module, callee.function) && site &&
	    !is_direct)
		probes_add_site(scope.probes, index, caller.module, site);
	add_points(scope.probes, index, points);
}

static void note_sample(struct scope scope, struct code code)
{
	uint32_t index = probes_find_code(scope.probes, scope.service, code.function);
	struct probed_function *function =
		index == PROBED_NONE ? NULL : &scope.probes->functions.items[index];
	if (function && function->module == code.module &&
	    function->sampled_at.count < SAMPLES_KEPT_MAX)
		vec_push(&function->sampled_at, code.address);
}

/* The caller need not be the program's own: its closures are inlined into the library's. */
static void note_call(struct scope scope, struct code caller, struct code callee)
{
	uint32_t index = probes_find_code(scope.probes, scope.service, callee.function);
	if (index == PROBED_NONE || !caller.function)
		return;
	struct sampled_call *call = &scope.probes->functions.items[index].called_at;
	call->has_rivals |= call->module && call->address != caller.address;
	call->module = caller.module;
	call->address = caller.address;
}

void discover_stack(struct scope scope, const struct stack *stack, index_list *points)
{
	struct code callee = { 0 };
	struct code innermost = { 0 };
	for (size_t i = 0; i < stack->depth; i++) {
		struct code code = code_at(scope.target, stack->addresses[i] - (i > 0));
		if (i) {
			discover_call(scope, code, callee, points);
			note_call(scope, code, callee);
		}
		if (!innermost.function && code_is_own(code))
			innermost = code;
		callee = code;
	}
	if (innermost.function)
		note_sample(scope, innermost);
}

static void add_sites(struct scope scope, struct code code, bool is_pinned, index_list *points)
{
	size_t count = 0;
	const struct call_site *sites = sites_in(code.module, code.function, &count);
	for (size_t i = 0; i < count; i++)
		add_points(scope.probes, add_site(scope, code.module, &sites[i], is_pinned),
		           points);
}

void discover_callees(struct scope scope, uint32_t function, index_list *points)
{
	const struct probed_function *caller = &scope.probes->functions.items[function];
	struct code code = { caller->module, caller->function, 0 };
	if (code_is_own(code))
		add_sites(scope, code, false, points);
}

uint32_t discover_callee(struct scope scope, uint64_t address)
{
	struct code callee = code_at(scope.target, address);
	if (!callee.function)
		return PROBED_NONE;
	uint32_t index = add_code(scope, callee, false);
	if (code_is_own(callee) && !scope.probes->functions.items[index].probes.count)
		probes_add_entry(scope.probes, index, callee.module, callee.function);
	return index;
}

void discover_by_name(struct scope scope, struct module *module, const struct symbol *name)
{
	size_t count = 0;
	const struct function *functions = module_functions(module, &count);
	for (const struct function *function = functions; function < functions + count;
	     function++) {
		struct code code = { module, function, function->start };
		if (function->name == name && function->whole == function && code_is_own(code))
			probes_add_entry(scope.probes, add_code(scope, code, false), module,
			                 function);
	}
}

/* In the C library, only a function's exact name counts: '*' means the program's own. */
static bool names_function(const glob_list *globs, struct scope scope, struct code code)
{
	if (code_is_own(code))
		return globs_name_point(globs, scope.service, code.function->name);
	vec_for_each(glob, globs) {
		if (*glob == code.function->name)
			return true;
	}
	return false;
}

static uint32_t pin_entry(struct scope scope, struct code code)
{
	uint32_t index = add_code(scope, code, true);
	probes_add_entry(scope.probes, index, code.module, code.function);
	return index;
}

static void give_role(struct scope scope, struct code code, enum wire_role role, uint8_t key)
{
	uint32_t index = pin_entry(scope, code);
	struct probed_function *function = &scope.probes->functions.items[index];
	function->role = role;
	function->key = key;
	function->wants_values |= role == WIRE_ROLE_REQUEST;
}

static void pin_if_named(struct scope scope, struct code code, const struct native_options *options)
{
	const struct config *config = options->config;
	if (globs_name_point(&config->banned, scope.service, code.function->name))
		return;
	if (names_function(&config->pinned, scope, code)) {
		uint32_t index = pin_entry(scope, code);
		scope.probes->functions.items[index].wants_values = true;
	}
	if (names_function(&options->requests, scope, code))
		give_role(scope, code, WIRE_ROLE_REQUEST, 0);
	vec_for_each(queue, &config->queues) {
		if (queue->enqueue == code.function->name)
			give_role(scope, code, WIRE_ROLE_ENQUEUE, queue->enqueue_key);
		if (queue->dequeue == code.function->name)
			give_role(scope, code, WIRE_ROLE_DEQUEUE, queue->dequeue_key);
	}
	if (code_is_own(code) && names_function(&options->probed_bodies, scope, code)) {
		index_list points = { 0 };
		add_sites(scope, code, true, &points);
		vec_free(&points);
	}
}

void discover_named(struct scope scope, struct module *module, const struct native_options *options)
{
	bool names_any = options->config->pinned.count || options->config->queues.count ||
	                 options->requests.count || options->probed_bodies.count;
	if (!names_any || module_export(module, WIRE_AGENT_SYMBOL))
		return;
	size_t count = 0;
	const struct function *functions = module_functions(module, &count);
	for (const struct function *function = functions; function < functions + count;
	     function++) {
		if (function->whole == function)
			pin_if_named(scope, (struct code){ module, function, function->start },
			             options);
	}
}
