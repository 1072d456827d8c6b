/* A sick service is slow in many places, each of which may say too little by itself. So its links
 * are also tested together, and so are its operations. A request's score is the mean, over those
 * that it passes, of how far each lies above its usual level. */
#pragma once

#include "analysis/compare/sites.h"

/* Lowers each site's `service_p` to the corrected p-value of any such test that it is part of. The
 * visits and shares must be set. */
void services_test(const struct study *study, struct site_change *sites);
