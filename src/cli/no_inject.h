/* What does not go together with --no-inject. */
#pragma once

#include "cli/options.h"

int no_inject_check_flags(const struct options *options, struct error *err); /* passes without it */
int no_inject_check_config(const struct options *options, const struct config *config,
                           struct error *err);
