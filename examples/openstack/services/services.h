/* The services of the cloud. Each runs in a process of its own. */
#pragma once

#include "framework/rpc.h"

extern struct service api, identity, scheduler, compute, images, network, volumes;

/* Sets how many servers may be built at a time. Call it before the service starts. */
void compute_configure(unsigned max_concurrent_builds);
