/* A request that was merely under way when its run was ended has neither hung nor crashed. */
#pragma once

#include "trace/selection.h"

/* Removes those, and says so. One that was by then far older than its like ever got is kept. */
void cut_off_leave_out(struct selection *selection, struct warnings *warnings);
