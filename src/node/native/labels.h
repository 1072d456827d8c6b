/* The agent records registers and addresses. This turns them into what they mean. */
#pragma once

#include "node/native/crew.h"

/* Names indirect calls and their values, and weighs sampled requests. `arena` gets what is new. */
void labels_apply(struct crew *crew, const struct observation *observation, struct trace *trace,
                  struct arena *arena);
