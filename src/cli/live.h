/* What `run` and `attach` share: the loop on a live plane, up to the report. */
#pragma once

#include "cli/command.h"

/* Returns as a command's `run` does. */
int live_diagnose(const struct options *options, struct error *err);
