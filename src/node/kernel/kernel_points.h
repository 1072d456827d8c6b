/* The kernel's part of the live plane: a point for each source of events.
 *
 * eBPF is loaded when one is first turned on. Where it is refused, the scheduling point has threads
 * measure themselves instead, and the others are withdrawn. */
#pragma once

#include "node/collector.h"
#include "result/report.h"

struct kernel_points;

struct kernel_points *kernel_points_new(struct collector *collector); /* borrows it */
void kernel_points_free(struct kernel_points *kernel);                /* accepts NULL */

void kernel_points_apply(struct kernel_points *kernel, const struct point_switch *switches,
                         size_t count);
void kernel_points_unfollow(struct kernel_points *kernel, pid_t pid);
/* Gives the observation's traces their kernel spans, and adds what those cost. */
void kernel_points_observe(struct kernel_points *kernel, struct observation *observation);

void kernel_points_warn(const struct kernel_points *kernel, struct warnings *warnings);
void kernel_points_report(const struct kernel_points *kernel, struct instrumentation *out);
