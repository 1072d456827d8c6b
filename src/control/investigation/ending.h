/* The ways in which a search ends. After each, its investigation watches again. */
#pragma once

#include "control/investigation/look.h"

void ending_conclude(struct scene *scene, struct investigation *investigation,
                     const struct finding *finding, const struct look *look);
/* When nothing beneath the lead stands out: settles for the anchor, or for nothing. */
void ending_back_out(struct scene *scene, struct investigation *investigation);
/* When the problem, or its requests, went away. It does nothing if there is no search. */
void ending_abandon(struct scene *scene, struct investigation *investigation, const char *reason);
/* When the groups have changed under it. */
void ending_start_afresh(struct scene *scene, struct investigation *investigation);
/* The configuration has changed, so neither the search nor any finding holds any more. */
void ending_forget_all(struct scene *scene, struct investigation *investigation);
