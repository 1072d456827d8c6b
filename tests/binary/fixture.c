#include "binary/fixture.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

static struct module_cache *cache;

int fixture_setup(void **state __attribute__((unused)))
{
	cache = module_cache_new();
	return 0;
}

int fixture_teardown(void **state __attribute__((unused)))
{
	module_cache_free(cache);
	return 0;
}

struct module *open_path(const char *path, const char *root)
{
	struct module *module = NULL;
	struct error err;
	if (module_open(cache, open(path, O_RDONLY | O_CLOEXEC), path, root, &module, &err) < 0)
		fail_msg("%s", err.message);
	return module;
}

struct module *open_fixture(const char *name)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), FIXTURES "/%s", name);
	return open_path(path, "");
}

struct module *open_library(const char *soname)
{
	struct link_map *map;
	void *handle = dlopen(soname, RTLD_LAZY);
	CHECK(handle, soname);
	assert_int_equal(dlinfo(handle, RTLD_DI_LINKMAP, &map), 0);
	return open_path(map->l_name, "");
}

const struct function *find_function(struct module *module, const char *name)
{
	size_t count;
	const struct function *functions = module_functions(module, &count);
	for (size_t i = 0; i < count; i++)
		if (functions[i].name == symbol_of(name))
			return functions[i].whole;
	return NULL;
}

const struct function *function_named(struct module *module, const char *name)
{
	const struct function *function = find_function(module, name);
	if (!function)
		fail_msg("%s has no %s", module_name(module)->text, name);
	return function;
}

const struct call_site *last_site(struct module *module, const char *function_name)
{
	size_t count;
	const struct call_site *sites =
		sites_in(module, function_named(module, function_name), &count);
	CHECK(count, function_name);
	return &sites[count - 1];
}
