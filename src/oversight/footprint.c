#include "oversight/footprint.h"

#include "node/native/advised.h"
#include "node/native/code.h"
#include "node/native/hooks.h"

uint64_t footprint_key(const struct target *target)
{
	uint64_t key = 0;
	vec_for_each(mapped, &target->modules)
		key += hash_pair((uintptr_t)mapped->module, mapped->is_program);
	return key;
}

static void describe(const struct target *target, patch_list *patches, site_list *out)
{
	vec_for_each(patch, patches) {
		struct wire_slot slot = { .probe = patch->probe,
			                  .kind = patch->kind,
			                  .length = patch->window.length,
			                  .address = patch->window.start + patch->module.bias };
		vec_push(out, site_describe(target, &slot));
	}
	vec_free(patches);
}

/* Probes need a region, which no other process gets to see. */
static int list_pinned(const struct target *target, const struct symbol *service,
                       const struct native_options *options, patch_list *out, struct error *err)
{
	struct probes probes = { 0 };
	int rc = collector_open(WIRE_CLOCK_MONOTONIC, &probes.collector, err);
	if (rc)
		return rc;
	struct scope scope = { &probes, service, target };
	vec_for_each(mapped, &target->modules) {
		discover_named(scope, mapped->module, options);
		advised_discover(scope, mapped->module, options->queries);
	}
	probes_publish(&probes);
	probes_list_patches(&probes, service, target, out);
	collector_close(probes.collector);
	probes_free(&probes);
	return 0;
}

static void count_code(struct module *module, struct footprint *footprint)
{
	size_t count;
	const struct function *functions = module_functions(module, &count);
	for (const struct function *function = functions; function < functions + count;
	     function++) {
		if (function->whole != function || !function_is_own(module, function))
			continue;
		footprint->functions++;
		footprint->probeable_functions += !site_of_entry(module, function).obstacle;
	}
	struct site_census census = sites_census(module);
	footprint->call_sites += census.total;
	footprint->probeable_call_sites += census.by_obstacle[OBSTACLE_NONE];
}

int footprint_measure(const struct target *target, const struct symbol *service,
                      const struct native_options *options, struct footprint *out,
                      struct error *err)
{
	*out = (struct footprint){ footprint_key(target),
		                   .has_own_skeleton = has_own_skeleton(target) };
	patch_list patches = { 0 };
	hooks_list(target, &patches);
	describe(target, &patches, &out->hooks);
	int rc = list_pinned(target, service, options, &patches, err);
	describe(target, &patches, &out->pinned);
	vec_for_each(mapped, &target->modules) {
		if (!module_is_system(mapped->module) &&
		    !module_export(mapped->module, WIRE_AGENT_SYMBOL))
			count_code(mapped->module, out);
	}
	return rc;
}

void footprint_free(struct footprint *footprint)
{
	vec_free(&footprint->hooks);
	vec_free(&footprint->pinned);
}
