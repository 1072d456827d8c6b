/* The sentences that every form of a report shares. They append users' text as it is. */
#pragma once

#include "base/buffer.h"
#include "result/finding.h"

void wording_cause(struct buffer *out, const struct finding *finding);
void wording_next_step(struct buffer *out, const struct finding *finding);
