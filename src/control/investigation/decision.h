/* Puts an investigation's change of mind into effect: steps 5 and 6 of a cycle. */
#pragma once

#include "control/investigation/look.h"

/* Works out the points that are now wanted, from the search and the findings held, and records the
 * step. `finding`, `look` and `remark` make its evidence; any may be NULL. */
void decision_make(struct scene *scene, struct investigation *investigation,
                   enum step_action action, const struct finding *finding, const struct look *look,
                   const char *remark);

/* Takes note of what the budget has done to the claim, which was `before`. `is_new` says that the
 * claim comes from a step of this very moment. */
void decision_follow_budget(struct scene *scene, struct investigation *investigation,
                            struct claim before, bool is_new);
void decision_follow_kernel_budget(struct scene *scene, struct claim before);
