/* The points that processes have listed themselves, as a query sees them. */
#pragma once

#include "control/plane.h"
#include "query/catalogue.h"

/* Which span a variable is for shows only when it runs. To be sure, each point exports all of its
 * service's; otherwise each variable goes to the point that comes before it in its file. */
void sdk_points_list(const struct observation *observation, bool to_be_sure,
                     struct catalogue *catalogue);
