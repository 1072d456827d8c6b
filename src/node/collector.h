/* Gathers what the processes that share a region record, and makes traces of it. It knows nothing
 * of how they were started. The caller uses it from one thread; a thread of its own, with every
 * signal blocked, drains the rings and renews the lease. */
#pragma once

#include <sys/types.h>

#include "base/warnings.h"
#include "control/plane.h"
#include "node/arrival.h"
#include "node/procfs.h"
#include "node/region.h"
#include "trace/trace_set.h"

struct collector;

int collector_open(enum wire_clock clock, struct collector **out, struct error *err);
void collector_close(struct collector *collector); /* accepts NULL */

const struct region *collector_region(const struct collector *collector);

/* As a plane's `observe`, without waiting. With `last`, it stops recording and hands over all. */
void collector_observe(struct collector *collector, bool last, struct observation *out);
void collector_apply(struct collector *collector, const struct point_switch *switches,
                     size_t count);
void collector_warn(struct collector *collector, bool saw_sockets, struct warnings *warnings);

/* Has threads measure their own usage in one recorded request in 2^sample_shift; its spans then get
 * the metrics of trace/wait.h that can be had. A process starts to once an observation has found
 * that safe for it. */
void collector_measure_threads(struct collector *collector, bool on, uint8_t sample_shift);
/* What that would have cost so far without sampling, in spans. The usage has the true cost. */
double collector_measuring_records(struct collector *collector);

/* For native tracing, which adds points of its own. Indices are those of the observation's points,
 * and MAP_MISSING is none. */

uint32_t collector_find_point(struct collector *collector, enum point_kind kind,
                              const struct symbol *service, const struct symbol *name);
uint32_t collector_add_point(struct collector *collector, struct point point);
void collector_withdraw_point(struct collector *collector, uint32_t point);
void collector_price_point(struct collector *collector, uint32_t point, double records_per_s);
void collector_list_points(struct collector *collector, struct observation *out); /* again */
void collector_name_probe(struct collector *collector, uint16_t number, const struct symbol *name);
void collector_sample_type(struct collector *collector, const struct symbol *service,
                           const struct symbol *name, uint8_t sample_shift);

const struct symbol *collector_service_of(struct collector *collector, uint32_t slot); /* or NULL */
/* Of the span with this number in that process; or NULL. */
const struct symbol *collector_point_name(struct collector *collector, uint32_t slot,
                                          uint16_t number);
/* Gives the id here of the process in this slot, which may be in another PID namespace. */
void collector_locate(struct collector *collector, uint32_t slot, uint32_t serial, pid_t pid);
void collector_let_go(struct collector *collector, uint32_t slot);            /* undoes that */
void collector_take_arrivals(struct collector *collector, arrival_list *out); /* as the roster's */
uint64_t collector_ticks_in(struct collector *collector, int64_t ns);
struct wire_timeline collector_timeline(struct collector *collector);

/* For the kernel's points. */
struct trace_set *collector_traces(struct collector *collector); /* of the last observation */
int64_t collector_epoch_ns(const struct collector *collector);   /* see struct timebase */
pid_list collector_list_processes(struct collector *collector);  /* those that were located */
