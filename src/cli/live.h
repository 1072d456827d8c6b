/* What `run` and `attach` share: the loop on a live plane, from opening the output to the report.
 */
#pragma once

#include <sys/types.h>

#include "cli/command.h"

/* Without pids, it starts the options' program. Returns as a command's `run` does. */
int live_diagnose(const struct options *options, const pid_t *pids, size_t pid_count,
                  struct error *err);
