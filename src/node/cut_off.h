/* Tells requests that the end of a run has cut off from those that hung or crashed. */
#pragma once

#include "trace/trace_set.h"

/* For traces that came after the run was ended: gives the unfinished ones CUT_OFF_KEY. */
void cut_off_mark(struct trace_set *set, int64_t stopped_ns);
