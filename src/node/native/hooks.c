#include "node/native/hooks.h"

bool has_own_skeleton(const struct target *target)
{
	vec_for_each(mapped, &target->modules) {
		if (module_imports(mapped->module, "pythia_skeleton_begin"))
			return true;
	}
	return false;
}

/* The library's own, even where a sanitizer or the program stands in front of it. */
static void add_hook(const struct target *target, const char *name, enum wire_hook hook,
                     patch_list *out)
{
	const char *library = strncmp(name, "SSL_", 4) == 0 ? "libssl." : "libc.";
	vec_for_each(mapped, &target->modules) {
		if (!slice_starts_with(symbol_slice(module_name(mapped->module)), library))
			continue;
		uint64_t address = module_export(mapped->module, name);
		const struct function *function =
			address ? module_function_at(mapped->module, address) : NULL;
		struct window window =
			function ? site_of_entry(mapped->module, function)
				 : (struct window){ .obstacle = OBSTACLE_NO_FUNCTION };
		if (!window.obstacle)
			vec_push(out,
			         (struct patch){ WIRE_SLOT_HOOK, *mapped, window, .probe = hook });
		return;
	}
}

void hooks_list(const struct target *target, patch_list *out)
{
	if (has_own_skeleton(target))
		return;
	for (enum wire_hook hook = 0; hook < WIRE_HOOK_COUNT; hook++)
		add_hook(target, site_hook_name(hook), hook, out);
}
