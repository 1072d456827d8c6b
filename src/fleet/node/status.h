/* What a node says of itself. */
#pragma once

#include "fleet/node/post.h"

void status_publish(struct post *post, const struct orders *orders);
