/* --audit-log: the log is open for as long as a command runs. */
#pragma once

#include "cli/command.h"

/* Runs the command, and returns as it does; but a log that failed makes it fail. */
int audited_run(const struct command *command, const struct options *options, struct error *err);
