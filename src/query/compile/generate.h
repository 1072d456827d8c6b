/* The instructions for one stage of a blueprint. */
#pragma once

#include "query/compile/blueprint.h"

/* `code` starts zeroed. Fails with -E2BIG, and says what there is too much of. */
int generate_code(const struct blueprint *blueprint, uint32_t stage, struct advice_code *code,
                  struct error *err);
