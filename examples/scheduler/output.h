/* What becomes of a job's output. */
#pragma once

#include "pool.h"

bool output_is_scratch(const char *name);
bool transfer_output(const struct pool *pool, int job_id, int bytes);
void discard_output(int job_id, int bytes);
