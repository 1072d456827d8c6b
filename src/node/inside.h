/* The vantage within the processes: libpythia records, and the kernel's points add waits. */
#pragma once

#include "node/vantage.h"

/* It keeps a copy of the options, and installs their queries. */
int inside_open(const struct live_plane_options *options, struct vantage **out, struct error *err);
