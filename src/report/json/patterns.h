/* The JSON report's section on frequent patterns. */
#pragma once

#include "base/json_writer.h"
#include "result/pattern.h"

/* Adds "patterns" and "pattern_search" to the object that is open. */
void json_write_patterns(struct json_writer *json, const struct mined_patterns *patterns);
