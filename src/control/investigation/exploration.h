/* Where a place has no known points beneath it, a live plane may find some: by sampling the stacks
 * of slow requests, or, for a function that samples have rarely met, by reading its code. Those
 * that slow requests pass go into the next survey. */
#pragma once

#include "control/investigation/investigation.h"

/* Whether there may be more to find beneath the finding's place. */
bool exploration_is_due(struct scene *scene, const struct search *search,
                        const struct finding *finding);
/* Starts on the search's lead. Returns what it is about to do, in words. */
const char *exploration_begin(struct scene *scene, struct investigation *investigation);
void exploration_forget_early(struct investigation *investigation);

void exploration_add(struct scene *scene, struct investigation *investigation,
                     const struct sighting *sighting);
/* If so, it has added what it found to the search's `found`. */
bool exploration_is_over(struct scene *scene, struct investigation *investigation);
/* Whether it has looked beneath the finding's place, and caught no stack. A few outliers can set
 * the bar for that so high that the usual slow requests pass under it. */
bool exploration_was_blind(struct scene *scene, const struct search *search,
                           const struct finding *finding);

/* Adds what this search needs of the plane. */
void exploration_request(const struct investigation *investigation, struct exploration *request);
