/* The replay plane: a recording, of which the loop sees only what it has turned on.
 *
 * Each operation and each attribute is a point. The skeleton is the requests' roots, with what it
 * takes to tell their types. Costs are those of the SDK. */
#pragma once

#include "control/plane.h"

struct replay;

/* Borrows the traces, which are in order of start. */
struct replay *replay_new(const struct trace *traces, size_t count);
void replay_free(struct replay *replay);

struct plane *replay_as_plane(struct replay *replay);
/* After the last observation, plays the recording again, as if later. False if it has been played
 * too often. */
bool replay_rewind(struct replay *replay);
uint32_t replay_passes(const struct replay *replay);
