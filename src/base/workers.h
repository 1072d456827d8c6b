/* Fork-and-join parallelism on the processors that this process may use. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* The usable processors, at most 16; or what PYTHIA_THREADS says. */
size_t workers_count(void);

/* Calls work(context, worker) for each worker below `count`, side by side, and waits for all.
 * Worker 0 runs on the calling thread, as does, afterwards, any that the system refuses a thread.
 */
void workers_run(size_t count, void (*work)(void *context, size_t worker), void *context);

/* Starts a thread with every signal blocked, so that Ctrl-C goes to the one that waits for it. */
int workers_start_quiet(pthread_t *thread, void *(*run)(void *context), void *context,
                        struct error *err);
