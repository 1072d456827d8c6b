/* Moves baggage along with a request: into branches and back, and aside while its thread works for
 * another. Without a weaver a thread has none. */
#pragma once

#include "runtime/weave/weave.h"

#pragma GCC visibility push(hidden)

void strand_fork(struct baggage *branch);
void strand_join(const struct baggage *branch);
void strand_swap(struct strand *other);

/* Leaves the thread with empty baggage. Returns what it had, or 0 if that was nothing. */
occurrence_id strand_set_aside(void);
void strand_take_back(occurrence_id aside); /* in place of what it has; accepts 0 */
void strand_discard(occurrence_id aside);   /* the same */

#pragma GCC visibility pop
