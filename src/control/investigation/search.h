/* The search: from a lead down to its cause.
 *
 * After a survey, each cycle turns on points beneath the lead, waits until requests show which of
 * them holds the problem, and turns off the others. At the bottom it tries the variables. It ends
 * because each move turns on a point that was not tried, but for a few backtracks and sidesteps. */
#pragma once

#include "control/investigation/look.h"

void search_open(struct scene *scene, struct investigation *investigation,
                 const struct finding *lead, const struct look *look);
void search_end_survey_if_done(struct scene *scene, struct investigation *investigation);
void search_end_exploration_if_done(struct scene *scene, struct investigation *investigation);
void search_advance(struct scene *scene, struct investigation *investigation);
struct surroundings search_surroundings(struct scene *scene,
                                        const struct investigation *investigation,
                                        const struct finding *finding);

/* Whether a search might get beneath a lead that none has followed yet. */
bool search_could_go_deeper(struct scene *scene, const struct finding *lead);
/* Adds what has been found so far, if anything. */
void search_report(struct scene *scene, const struct investigation *investigation,
                   const struct look *look, finding_list *findings);
void search_free(struct search *search);
