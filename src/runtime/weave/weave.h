/* Runs the advice of a point that is passed, each as soon as it has what it observes. Those that
 * begin an occurrence return 0 if nothing waits for more of it; otherwise it must be ended. */
#pragma once

#include "runtime/weave/weaver.h"

#pragma GCC visibility push(hidden)

occurrence_id weave_begin(uint16_t point, bool is_moment);
occurrence_id weave_begin_call(uint16_t function, const uint64_t arguments[WIRE_VALUE_ARGUMENTS]);

/* `text` is NULL unless the value is one. False if that has ended the occurrence, of a moment. */
bool weave_put(occurrence_id id, uint16_t variable, struct value value, const char *text);
void weave_put_result(occurrence_id id, uint16_t function, uint64_t result);

/* Has it pack now, as if it ended. */
void weave_pack_early(occurrence_id id);
void weave_end(occurrence_id id);

/* Copies the strand's baggage, and adds what its open spans would pack if they got no further
 * variable: a span that lacks one has still happened before all that is within it. */
void weave_view(struct weaver *weaver, struct baggage *out);

#pragma GCC visibility pop
