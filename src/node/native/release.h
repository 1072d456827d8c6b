/* How members leave the crew while they live. */
#pragma once

#include "node/native/crew.h"

/* Restores the code of every process. */
void release_all(struct crew *crew);
/* Lets go of one that `pythia detach` has dismissed, or that another Pythia has taken over while
 * this one was stopped. Returns whether it has been let go, now or before. */
bool release_if_dismissed(struct crew *crew, struct crew_member *member);
/* The same for a new member, which shares the fate of its ancestors. */
void release_if_born_dismissed(struct crew *crew, struct crew_member *member);
