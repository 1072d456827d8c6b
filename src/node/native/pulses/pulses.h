/* The hunter's source in processes that carry libpythia: it names the functions in what the sentry
 * has caught. All of it does nothing with NULL, which is no hunt. */
#pragma once

#include "node/hunt/hunter.h"
#include "node/native/scout.h"

struct pulses;

/* It borrows all three. It must be freed either way. */
int pulses_start(struct crew *crew, struct scout *scout, struct hunter *hunter, struct pulses **out,
                 struct error *err);
void pulses_stop(struct pulses *pulses); /* while the processes are still there, if they are */
void pulses_free(struct pulses *pulses);

void pulses_admit_crew(struct pulses *pulses);
void pulses_observe(struct pulses *pulses, const struct observation *observation);

void pulses_warn(struct pulses *pulses, struct warnings *warnings);
int64_t pulses_longest_pause_ns(struct pulses *pulses);
