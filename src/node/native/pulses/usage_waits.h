/* Samples tell only whether a thread could run. These correct a spell's waits by what the kernel
 * has counted of the thread, from `first` to `last`. */
#pragma once

#include "node/native/stalls/glance.h"

/* Looking at a thread takes longer than a quick disk does, so its short sleeps are mostly missed.
 * `between_ns` is the time from the one count to the other. */
void waits_allow_for_short_sleeps(int64_t waits_ns[static WAIT_KIND_COUNT],
                                  struct thread_usage first, struct thread_usage last,
                                  int64_t between_ns);

/* A thread that could run may have waited for a processor, or had the kernel find it memory. */
void waits_divide_running(int64_t waits_ns[static WAIT_KIND_COUNT], struct thread_usage first,
                          struct thread_usage last);
