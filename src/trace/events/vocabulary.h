/* Settles which events there are. Messages that differ only in a value become one event, the rarest
 * beyond a limit are set aside, and the rest are numbered in the order of their names. */
#pragma once

#include "trace/events/sample.h"

/* Sets the log's points, tasks and `renumbered`. */
void vocabulary_settle(struct event_log *log, const struct log_sample *sample,
                       struct warnings *warnings);
