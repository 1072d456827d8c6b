/* The instructions for one stage of a placement. */
#pragma once

#include "query/compile/placement.h"

/* `code` starts zeroed. Fails with -E2BIG, and says what there is too much of. */
int generate_code(const struct placement *placement, uint32_t stage, struct advice_code *code,
                  struct error *err);
