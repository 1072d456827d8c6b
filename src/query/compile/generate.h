/* The instructions for one stage of an assignment. */
#pragma once

#include "query/compile/assignment.h"

/* `code` starts zeroed. Fails with -E2BIG, and says what there is too much of. */
int generate_code(const struct assignment *assignment, uint32_t stage, struct advice_code *code,
                  struct error *err);
