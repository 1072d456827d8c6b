/* The loop's findings, as a report has them. */
#pragma once

#include "fleet/hub/state.h"

/* Makes the loop's state the one that reports show. For the stepping thread; it takes the lock. */
void findings_publish(struct hub *hub);
