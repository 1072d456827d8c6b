/* A program as the loader would put it together, found out from its files. Nothing is run. */
#pragma once

#include "checkup/checkup.h"

/* Finds the command as execvp() would, and follows a script to its interpreter. The target has
 * modules, at made-up addresses, and no process. Returns NULL after adding a refusal. */
struct target *image_open(const char *command, struct module_cache *cache,
                          const struct symbol **out_path, check_list *checks);
