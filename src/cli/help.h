/* --help and --version. */
#pragma once

#include "cli/command.h"

void help_write_overview(FILE *out);
void help_write_command(FILE *out, const struct command *command);
void help_write_version(FILE *out);
