/* The objects that were used last. Any thread may call these. */
#pragma once

#include <stdbool.h>

#include "disk.h"

bool cache_get(unsigned object, struct object *content);
void cache_put(unsigned object, const struct object *content);
