/* A regular expression in Perl's syntax, which must match the whole of a name. Any thread may use
 * one once it is compiled. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

struct pattern;

int pattern_compile(struct slice text, struct pattern **out, struct error *err);
bool pattern_matches(const struct pattern *pattern, struct slice name);
void pattern_free(struct pattern *pattern); /* accepts NULL */
