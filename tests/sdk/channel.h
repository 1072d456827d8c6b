/* The test's end of the socket to the subject. There is one subject at a time. */
#pragma once

#include "node/live_plane.h"

/* How to start a subject that listens. Call channel_started() once it has been. */
const struct live_plane_options *channel_open(void);
void channel_started(void);

/* Has it play "SCENARIO ARGUMENT". The answer lasts until the next call; it is "" if it died. */
__attribute__((format(printf, 1, 2))) const char *play(const char *format, ...);

/* Tells it to exit, and waits until it has. A second call does nothing. */
void channel_close(void);
