/* From an observation to a dispatch. */
#pragma once

#include "fleet/node/post.h"

void dispatching_send(struct post *post, const struct observation *observation,
                      const struct orders *orders);
