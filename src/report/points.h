/* A list of trace points and their exports, by name. */
#pragma once

#include <stdio.h>

#include "base/warnings.h"
#include "query/catalogue.h"

void points_write_text(FILE *out, const struct catalogue *catalogue);
void points_write_json(FILE *out, const struct catalogue *catalogue,
                       const struct warnings *warnings);
