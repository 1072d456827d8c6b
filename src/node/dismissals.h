/* The processes that `pythia detach` has taken from this Pythia. They stay out of bounds for as
 * long as it runs, whatever planes it opens. Only the thread that uses the plane calls in. */
#pragma once

#include "base/warnings.h"
#include "wire/agent.h"

#include <sys/types.h>

/* `order` is zeroed if all that is known is that another Pythia has the process now. */
void dismissals_add(pid_t pid, struct wire_dismissal order, struct warnings *warnings);
/* Whether it was dismissed, or descends from one that was. */
bool dismissals_cover(pid_t pid);
/* A sentence for each, once; then NULL. */
const char *dismissals_take_news(void);
