/* A query's rows and warnings, from recorded requests. */
#pragma once

#include "query/table.h"
#include "trace/selection.h"

struct query_result query_answer(const struct plan *plan, const struct selection *selection,
                                 uint32_t groups_max);
