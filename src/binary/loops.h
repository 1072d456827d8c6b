/* Whether a function's own code can keep a thread for long. */
#pragma once

#include "binary/module.h"

/* Whether it may jump backwards. In doubt, it does. */
bool function_may_loop(const struct module *module, const struct function *function);
