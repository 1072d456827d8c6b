/* Maps islands: memory for detours, within a five-byte jump of a module. The target can only read
 * and run it, and we write it from outside. */
#pragma once

#include "inject/target.h"
#include "wire/agent.h"

bool island_reaches(uint64_t address, const struct mapped_module *module);
/* -ENOSPC if there is no gap near enough. */
int island_map(struct target *target, const struct mapped_module *module, struct wire_island *out,
               struct error *err);
