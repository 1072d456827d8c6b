/* How the parts of a checkup write down what they find. */
#pragma once

#include "checkup/checkup.h"

/* For a process that no probe can go into. */
#define ADVICE_SDK                                                                                 \
	"Add spans with Pythia's SDK and start it with `pythia run`, or give its OpenTelemetry "   \
	"traces to `pythia analyze`."
/* For one that cannot load the SDK's library either. */
#define ADVICE_TRACES "Record traces with OpenTelemetry, and give them to `pythia analyze`."

/* The result is valid until the next check is added. */
__attribute__((format(printf, 4, 5), returns_nonnull)) struct check *
check_add(check_list *checks, const char *subject, enum check_outcome outcome, const char *finding,
          ...);
__attribute__((format(printf, 2, 3))) void check_advise(struct check *check, const char *advice,
                                                        ...);

/* A target that has a program; else NULL, and a refusal that says why. */
struct target *check_open_target(pid_t pid, struct module_cache *cache, check_list *checks);
