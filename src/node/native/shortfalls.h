/* Tells the user what native tracing could not do. */
#pragma once

#include "node/native/crew.h"

void shortfalls_warn(const struct crew *crew, struct warnings *warnings);
