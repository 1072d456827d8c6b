/* The span of a message to another process, which is first named after its address. */
#pragma once

#include "trace/span.h"

bool is_name_of_call(const struct symbol *name);

/* For when the callee is traced too. Calls to the replicas of one service are then alike, and the
 * address, which becomes an attribute in `arena`, can explain a slow one. */
void call_name_after_service(struct span *call, const struct symbol *service, struct arena *arena);
