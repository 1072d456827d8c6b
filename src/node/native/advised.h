/* Functions as the trace points of queries. Advice runs at a function's entry, whatever the loop
 * does with the same probe. */
#pragma once

#include "node/native/crew.h"
#include "query/catalogue.h"

/* Probes the functions of this module that the queries name. */
void advised_discover(struct scope scope, struct module *module,
                      const struct live_queries *queries);

/* For other queries than before, in all modules met so far. */
void advised_rediscover(struct crew *crew);

/* Lists the programs' functions. Reading parameters is slow: unless `with_all_exports`, only the
 * functions that are advised have theirs. */
void advised_list_points(const struct crew *crew, bool with_all_exports,
                         struct catalogue *catalogue);
void advised_warn(const struct probes *probes, struct warnings *warnings);
