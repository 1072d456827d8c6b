/* What does not go together with --no-inject. */
#pragma once

#include "cli/options.h"

/* Both pass without that flag. */
int no_inject_check_flags(const struct options *options, struct error *err);
int no_inject_check_config(const struct options *options, const struct config *config,
                           struct error *err);
