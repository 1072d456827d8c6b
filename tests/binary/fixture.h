/* Opens the programs that the tests read. Each function fails the test if it cannot deliver. */
#pragma once

#include "support/unit.h"

#include "binary/sites.h"

/* For cmocka's groups. Modules live until the teardown. */
int fixture_setup(void **state);
int fixture_teardown(void **state);

struct module *open_path(const char *path, const char *root);
struct module *open_fixture(const char *name);
struct module *open_library(const char *soname); /* wherever the loader finds it */

const struct function *find_function(struct module *module, const char *name); /* or NULL */
const struct function *function_named(struct module *module, const char *name);
const struct call_site *last_site(struct module *module, const char *function_name);
