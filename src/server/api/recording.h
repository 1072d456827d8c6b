/* Stored traces, as a file command has them when it has read its input. */
#pragma once

#include "server/api/call.h"

/* A zeroed one is ready. */
struct recording {
	struct trace_set set;
	struct selection selection;
};

/* If the call names no period, it is given the server's window. */
int call_default_to_window(struct call *call);

/* Both add to the call's report, as reading a file would. Free the recording even if they fail. */
int recording_load(struct recording *recording, struct call *call);
int recording_load_baseline(struct recording *recording, struct call *call,
                            const struct selector *selector);

/* For spans that came from elsewhere: assembles, corrects and selects. */
void recording_prepare(struct recording *recording, struct call *call,
                       const struct selector *selector);
void recording_free(struct recording *recording);

static inline bool call_has_baseline(const struct call *call)
{
	return call->parameters.baseline.since_ns || call->parameters.baseline.until_ns;
}
