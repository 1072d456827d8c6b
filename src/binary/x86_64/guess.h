/* A signature without debug information: the argument registers that some path through the code
 * reads before it writes them. */
#pragma once

#include "binary/source.h"

struct signature guess_signature(struct module *module, uint64_t entry);
