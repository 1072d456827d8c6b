/* `pythia query` on running processes: the rows of each second, and then their total. */
#pragma once

#include "cli/command.h"

/* The query is the options' first input. Returns as a command's `run` does. */
int live_query_stream(const struct options *options, struct error *err);
