/* Patterns in words, for every form of a report. Users' text is appended as it is. */
#pragma once

#include "base/buffer.h"
#include "result/pattern.h"

/* "web's GET /cart calls db's SELECT and cache's get has hit=false" */
void wording_pattern(struct buffer *out, const struct frequent_pattern *pattern);
void wording_item(struct buffer *out, const struct pattern_item *item);
const char *wording_relation(enum item_relation relation); /* "=", "<" or ">=" */
