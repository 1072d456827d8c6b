/* Brings a node's points, exploration and queries into line with its orders. */
#pragma once

#include "fleet/node/post.h"

void obeying_apply(struct post *post, const struct observation *observation,
                   const struct orders *orders);
