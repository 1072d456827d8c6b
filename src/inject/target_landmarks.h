/* The copies that a target's agent has made of a stack: see wire/landmarks.h. A target whose agent
 * is of another version has none. */
#pragma once

#include "inject/target.h"
#include "wire/landmarks.h"

bool target_has_landmark(const struct target *target, enum wire_landmark_kind kind);
/* Reads it, and wipes it there. */
int target_take_landmark(const struct target *target, enum wire_landmark_kind kind,
                         struct wire_landmark *out);
void target_wipe_landmarks(const struct target *target);
