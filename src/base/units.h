/* Durations, instants and counts, as people write and read them. */
#pragma once

#include "base/slice.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Returned by value, so that it can stand in a printf's arguments: duration_text(ns).text */
struct short_text {
	char text[40];
};

/* "250ms", "1.5 s", "1m30s"; units are ns, us, µs, ms, s, m, h and d. */
bool duration_parse(struct slice text, int64_t *out_ns);
struct short_text duration_text(double ns); /* three digits and a unit: "1.25 ms" */

/* RFC 3339 and its everyday relatives, to Unix nanoseconds: a space for the T, slashes in the date,
 * any fraction, no seconds, no time at all. Without a zone the time is UTC. */
bool timestamp_parse(struct slice text, int64_t *out_ns);
struct short_text timestamp_text(int64_t ns); /* RFC 3339 in UTC, to the millisecond */

struct short_text bytes_text(double bytes);   /* "1.5 KiB" */
struct short_text count_text(uint64_t count); /* "15,150" */
struct short_text real_text(double real);     /* with as many digits as it takes to read it back */
