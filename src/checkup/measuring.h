/* Whether threads can measure their own usage (wire/usage.h) without a seccomp filter killing their
 * process for it. */
#pragma once

#include <sys/types.h>

#include "binary/module.h"

/* What a reading costs on this host; 0 if Pythia's own filters, or the kernel, refuse it. */
double measuring_cost_ns(void);
/* Without the kernel's I/O accounting, the counts of blocks stay at zero. */
bool measuring_counts_blocks(void);

/* Given that Pythia itself can. Unless the process `is_watched` for new filters, it must also have
 * no means to install one. Returns 0, -EPERM, -ESRCH, or -EAGAIN if that cannot be told now. */
int measuring_check(pid_t pid, bool is_watched, struct module_cache *cache);
