/* The loop's search space, cut to a size that a report can hold. */
#pragma once

#include "control/investigation/investigation.h"
#include "result/search_space.h"

struct search_space outline_search_space(struct scene *scene);
