/* Kubernetes names a pod after the workload that made it. */
#pragma once

#include "base/slice.h"

/* "cart" from a Deployment's cart-579b9bff58-t2dbm, a StatefulSet's cart-0, or a DaemonSet's
 * cart-t2dbm. Any other name is its own workload. */
struct slice pod_workload(struct slice pod);
