/* EMIT: adds a combination to its group in a tally. */
#pragma once

#include "advice/combination.h"

/* All of it goes to its group, or all to the overflow row. False if neither had room. */
bool emit_combination(struct tally *tally, const struct advice *advice,
                      const struct advice_machine *machine, uint64_t weight);
