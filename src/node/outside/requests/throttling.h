/* The time for which a CPU quota keeps a thread from reading its next request, which lies in no
 * span. An event loop loses most that way: the kernel often finds the quota spent only as it goes
 * to sleep. */
#pragma once

#include "node/outside/requests/turns.h"

void throttling_note_scheduling(struct flows *flows, const struct tap_scheduling *event,
                                int64_t time_ns);
void throttling_note_running(struct moment now);
void throttling_note_request(struct moment now); /* that it has just read */
