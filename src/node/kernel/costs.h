/* What the eBPF programs cost, in recorded spans: that carries over from one machine to another. */
#pragma once

#include "node/kernel/tap.h"

/* As bench/kernel_overhead.py finds them. A message is on top of its run. */
#define RUN_COST 4.5
#define MESSAGE_COST 4.5
#define WINDOW_COST 20000.0 /* attaching and detaching interrupt every processor */

double costs_of_source(const struct tap_counts *counts, enum tap_source source);
double costs_of_all(const struct tap_counts *counts, uint64_t windows);
