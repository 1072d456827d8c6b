/* Gathers what the processes that share a region record, and makes traces of it. It knows nothing
 * of how they were started. The caller uses it from one thread; a thread of its own, with every
 * signal blocked, drains the rings and renews the lease. */
#pragma once

#include "base/warnings.h"
#include "control/plane.h"
#include "node/region.h"

struct collector;

int collector_open(enum wire_clock clock, struct collector **out, struct error *err);
void collector_close(struct collector *collector); /* accepts NULL */

const struct region *collector_region(const struct collector *collector);

/* As a plane's `observe`, without waiting. With `last`, it stops recording and hands over all. */
void collector_observe(struct collector *collector, bool last, struct observation *out);
void collector_apply(struct collector *collector, const struct point_switch *switches,
                     size_t count);
void collector_warn(struct collector *collector, struct warnings *warnings);
