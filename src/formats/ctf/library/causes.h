/* Why libbabeltrace2 failed. Its CTF reader tells that only to its log, on standard error, so the
 * log is caught while the library works. For one thread, while no other writes there. */
#pragma once

#include "base/error.h"

/* Around all use of the library. */
int causes_begin(struct error *err);
void causes_end(void);

/* Around its work on one trace. If it crashes meanwhile, as it does on some damage, the process
 * ends with status 1 and a message that has this name. */
void causes_listen(const char *trace_name);
void causes_stop_listening(void);

/* The first thing that went wrong, without the library's internals. Clears its error. */
void cause_take(struct error *why);
