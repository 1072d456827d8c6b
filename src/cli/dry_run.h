/* --dry-run, for run and attach. */
#pragma once

#include "cli/options.h"

/* Returns as a command does. */
int dry_run(const struct options *options, struct error *err);
