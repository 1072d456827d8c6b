/* Decides which stragglers are stuck, and which of those only wait for another. */
#pragma once

#include "node/native/stalls/norms.h"
#include "node/native/stalls/straggler.h"
#include "result/report.h"

/* A finding for each place. The caller frees the list. */
finding_list verdict_on(const straggler_list *stragglers, const struct norms *norms,
                        const struct config *config);
