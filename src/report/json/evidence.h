/* The answer of GET /api/v1/evidence, which docs/openapi.yaml describes. */
#pragma once

#include <stdio.h>

#include "base/warnings.h"
#include "result/evidence.h"

void evidence_write_json(FILE *out, const struct evidence *evidence,
                         const struct warnings *warnings);
