/* What /metrics shows. Any thread may make, change and write metrics. */
#pragma once

#include <stdint.h>
#include <stdio.h>

struct metrics;
struct metric; /* lives as long as its registry */

struct metrics *metrics_new(void);
void metrics_free(struct metrics *metrics);

/* Each returns the metric of that name, which starts at 0. A name may end in labels, as in
 * pythia_spans_total{protocol="grpc"}. Names are the program's own, never a user's text. */
struct metric *metrics_counter(struct metrics *metrics, const char *name, const char *help);
struct metric *metrics_gauge(struct metrics *metrics, const char *name, const char *help);

void metric_add(struct metric *metric, double amount);
void metric_set(struct metric *metric, double value);

void metrics_write(struct metrics *metrics, FILE *out); /* in Prometheus's text format */
