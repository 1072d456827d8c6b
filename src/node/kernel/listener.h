/* Feeds the tap's messages to the timelines, and keeps what was lost from being taken for a wait:
 * the window is closed at the last message before a loss, and opened again at the first after it.
 */
#pragma once

#include "assemble/kernel/timelines.h"
#include "base/warnings.h"
#include "node/kernel/bpf/messages.h"

struct tap_listener {
	struct timelines *timelines;
	int64_t epoch_ns; /* see tap_translate() */
	unsigned sources; /* of the open window; 0 if there is none */
	int64_t whole_until_ns;
	uint32_t losses; /* as the tap counts them */
	uint64_t lost;
};

/* `epoch_ns` is as in struct timebase. The caller frees the timelines. */
struct tap_listener listener_new(int64_t epoch_ns);

void listener_open(struct tap_listener *listener, int64_t now_ns, unsigned sources);
void listener_close(struct tap_listener *listener);

void listener_receive(void *context, const struct tap_message *message);
/* After draining: it began at `began_ns`, and the tap had lost so many by its end. */
void listener_catch_up(struct tap_listener *listener, int64_t began_ns, int64_t ended_ns,
                       uint32_t losses);

void listener_warn(uint64_t lost, struct warnings *warnings); /* if any were */
