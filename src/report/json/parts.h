/* The sections of the JSON report, and what they share. */
#pragma once

#include "base/json_writer.h"
#include "result/report.h"

void json_write_finding(struct json_writer *json, const struct finding *finding);
void json_write_loop(struct json_writer *json, const struct instrumentation *loop);
void json_write_comparison(struct json_writer *json, const struct comparison *comparison);
void json_write_flows(struct json_writer *json, const struct report *report);
void json_write_query(struct json_writer *json, const struct query_result *result);

/* A statistic in nanoseconds, as microseconds; null if it is no number. */
void json_write_time(struct json_writer *json, const char *key, double ns);
void json_write_instant(struct json_writer *json, const char *key, int64_t ns); /* null for 0 */
void json_write_symbol(struct json_writer *json, const char *key, const struct symbol *symbol);
/* Null for UINT32_MAX, which is how every list says "none". */
void json_write_index(struct json_writer *json, const char *key, uint32_t index);
void json_write_frame_object(struct json_writer *json, const char *key, struct frame frame);
void json_write_warnings(struct json_writer *json, const struct warnings *warnings);
/* These add members to the object that is open. */
/* All but when it began and ended. */
void json_write_finding_members(struct json_writer *json, const struct finding *finding);
void json_write_clock_offsets(struct json_writer *json, const struct skew *skew);
void json_write_frame(struct json_writer *json, struct frame frame);
void json_write_anomaly(struct json_writer *json, const struct anomaly *anomaly);
void json_write_regression(struct json_writer *json, const struct regression *regression);
void json_write_bin(struct json_writer *json, const struct bin *bin);
void json_write_link(struct json_writer *json, struct place place);
void json_write_place(struct json_writer *json, struct place place); /* its operation, and link */
void json_write_time_sink(struct json_writer *json, const struct time_sink *sink);
void json_write_latency(struct json_writer *json, const struct latency_summary *latency);
void json_write_wait(struct json_writer *json, const struct wait_summary *wait);
