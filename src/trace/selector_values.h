/* The values that choose requests, as people type them in a flag or a URL. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* RFC 3339 and its relatives, or Unix time in any unit. */
int selector_parse_time(const char *value, int64_t *out_ns, struct error *err);
/* For where 0 means that none was given. */
int selector_parse_later_time(const char *value, int64_t *out_ns, struct error *err);
int selector_parse_rate(const char *value, double *out, struct error *err); /* 0.01 or 1% */
