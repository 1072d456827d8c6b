/* When a search asks the kernel what its lead waits for. */
#pragma once

#include "control/investigation/look.h"

/* Whether the kernel's points should be on for the search as it now stands. */
bool layer_is_wanted(const struct scene *scene, const struct investigation *investigation);

/* Whether they are on, and may yet tell the finding's wait. */
bool layer_is_awaited(const struct scene *scene, const struct investigation *investigation,
                      const struct finding *finding);

/* Says so if the budget has left the first of the findings without its wait. */
void layer_warn(const struct scene *scene, const finding_list *findings, struct warnings *warnings);
