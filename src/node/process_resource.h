/* The resource of a process on this host, which Pythia has recorded itself. */
#pragma once

#include <sys/types.h>

#include "trace/resource.h"

/* Resources live for ever, so a server that forks for each request cannot have one per process. */
#define OWN_RESOURCES_MAX 10000

/* It leaves out a NULL `executable`, and a `pid` of 0. */
const struct resource *process_resource(const struct symbol *service,
                                        const struct symbol *executable, pid_t pid);
