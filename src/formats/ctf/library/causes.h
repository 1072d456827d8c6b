/* Why libbabeltrace2 failed. Its CTF reader tells that only to its log, on standard error, so the
 * log is caught while the library works. For one thread, while no other writes there. */
#pragma once

#include "base/error.h"

/* Around all use of the library. If it aborts meanwhile, as it does on some damage, the process
 * ends with a message and status 1. */
int causes_begin(struct error *err);
void causes_end(void);

void causes_listen(void);
void causes_stop_listening(void);

/* The first thing that went wrong, without the library's internals. Clears its error. */
void cause_take(struct error *why);
