/* Turns a suspect into a finding that a person can act on. */
#pragma once

#include "analysis/variance/clusters.h"
#include "result/finding.h"

/* Fills in where the time goes (place, stack, source line, bounding calls) and example requests.
 * The finding's kind and blame must be set. Returns the suspect's edge that matters most. */
uint32_t describe_suspect(struct finding *finding, const struct cohort *cohort,
                          const struct suspect *suspect);
/* The same but for the bounding calls, where the calling context is known. */
void describe_in_context(struct finding *finding, const struct cohort *cohort,
                         const struct suspect *suspect, uint32_t context);

/* Fills in the cluster's other members, as covariance pairs with its leader. */
void describe_companions(struct finding *finding, const struct cohort *cohort,
                         const struct suspects *suspects, const struct cluster *cluster);
