/* The texts of random queries, over the points and fields of random_execution.h. */
#pragma once

#include "base/buffer.h"
#include "dice.h"

void random_query(struct dice *dice, struct buffer *out);
