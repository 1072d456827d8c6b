/* Turns a cause into a finding that a person can act on. */
#pragma once

#include "analysis/compare/causes.h"

/* `condition` is what the slower requests meet, or NULL. */
struct finding cause_describe(const struct study *study, const struct slow_cause *cause,
                              const struct symbol *condition);

/* For a cause that is no finding. */
struct side_note slowdown_note(const struct study *study, struct place place,
                               const struct slowdown *slowdown, struct figures time_ns);
