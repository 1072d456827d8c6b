/* The changes of a what-if: "SEGMENT=+100ms", "SEGMENT=-20ms" and "SEGMENT=0.5x". */
#pragma once

#include "base/error.h"
#include "result/model.h"
#include "trace/execution.h"

int change_parse(const char *text, struct change *out, struct error *err);
int changes_parse(const char *const *texts, size_t count, change_list *out, struct error *err);

/* Fails, with the nearest name, if the source has no such segment. */
int change_check(const struct change *change, const struct execution_source *source,
                 struct error *err);

/* A change per kind, with no segment where there is none; or NULL if the list is empty. Factors for
 * one segment multiply, and apply before what is added. The caller frees them. */
struct change *changes_by_kind(const struct execution_source *source, const change_list *list);
