/* Finds work that nobody waits for, where the source did not say so.
 *
 * A child that outlives its parent is clipped onto the critical path, where it hides all that ran
 * beside it. That is right for a call that timed out, and wrong for work left in the background.
 * The two differ over many requests: a parent that timed out has waited longer than usual, while
 * one that left work behind has not. The times must be corrected for skew. */
#pragma once

#include "trace/skew.h"

/* Sets SPAN_ASYNC and SPAN_PRESUMED_ASYNC on such spans. */
void detachment_infer(struct trace *traces, size_t count);
/* Corrects the skew, and then does that: what traces need before any analysis. */
void traces_correct(struct trace *traces, size_t count, struct skew *out);
