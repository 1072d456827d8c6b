/* A survey: all points that a search knows of are on for a few requests, which show what calls what
 * and with which variables. */
#pragma once

#include "control/investigation/look.h"

/* `lead`, `look` and `remark` are the evidence for the step; see decision_make(). */
void survey_begin(struct scene *scene, struct investigation *investigation,
                  const struct finding *lead, const struct look *look, const char *remark);
void survey_add(struct scene *scene, struct investigation *investigation,
                const struct trace *trace);
bool survey_is_over(const struct scene *scene, const struct investigation *investigation);
bool survey_is_in_doubt(const struct scene *scene, const struct investigation *investigation,
                        const struct finding *finding);

bool survey_has_missed_points(const struct points *points, const point_set *surveyed);
/* Pins the spans that have pinned variables. Returns whether there were any. */
bool survey_pin_owners(struct points *points, const struct context_tree *tree);
