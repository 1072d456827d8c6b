/* The text report's section on frequent patterns. */
#pragma once

#include <stdio.h>

#include "result/pattern.h"

/* The sides' names are short, such as "fast" and "slow". Ends with an empty line, if it writes. */
void text_write_patterns(FILE *out, const struct mined_patterns *patterns, const char *before,
                         const char *after);
