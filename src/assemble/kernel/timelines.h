/* From kernel events to a timeline of states for each thread. It does no I/O and reads no clock;
 * one thread uses it at a time.
 *
 * Events come in order of time, but for small differences between processors, and within windows:
 * stretches in which none is missing. A thread's state outside them is unknown, and so is one that
 * the events contradict. It is never guessed. */
#pragma once

#include "assemble/kernel/timeline.h"

struct timelines;

struct timelines *timelines_new(void);
void timelines_free(struct timelines *timelines); /* accepts NULL */

/* `sources` is a set of enum kernel_source. Where events were lost, close the window before the
 * loss and open another after it. Events outside a window are ignored, and so is closing when none
 * is open. */
void timelines_open_window(struct timelines *timelines, int64_t start_ns, unsigned sources);
void timelines_close_window(struct timelines *timelines, int64_t end_ns);

void timelines_add(struct timelines *timelines, const struct kernel_event *event);
/* Says that every event up to this time has been added, so that open states reach it. */
void timelines_advance(struct timelines *timelines, int64_t now_ns);
/* Forgets what ended before this time, and more of the oldest if it holds more than `max_bytes`. */
void timelines_forget(struct timelines *timelines, int64_t before_ns, size_t max_bytes);

/* By its id in its own PID namespace if `pid` is given, else by the kernel's; NULL if unknown. */
struct timeline *timelines_find(const struct timelines *timelines, int32_t pid, int32_t tid);
