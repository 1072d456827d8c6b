/* Where in each function its requests' time has passed. Spans only have the function's name; this
 * adds the line and the library call to a finding. A zeroed set is ready. */
#pragma once

#include "node/outside/stacks/samples.h"
#include "result/report.h"

struct hot_spots {
	struct registry by_function;
};

void hot_spots_free(struct hot_spots *spots);
void hot_spots_add(struct hot_spots *spots, const struct symbol *service,
                   const struct named_stack *stack, int64_t weight_ns);
void hot_spots_annotate(const struct hot_spots *spots, struct report *report);

/* Gives a finding the source of the function at this level, and what it has called there. */
void finding_describe_spot(struct finding *finding, const struct named_stack *stack, size_t level);
