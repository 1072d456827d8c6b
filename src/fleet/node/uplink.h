/* The node's connection to its server. A thread of its own makes the calls, so that a slow network
 * holds up no probe. One other thread uses these functions. */
#pragma once

#include "fleet/node/node.h"
#include "fleet/protocol/messages.h"

#define UPLINK_BUFFER_BYTES ((size_t)64 << 20)

struct uplink;

int uplink_start(const struct node_options *options, struct uplink **out, struct error *err);
void uplink_stop(struct uplink *uplink); /* after one last call; accepts NULL */

void uplink_set_status(struct uplink *uplink, const struct node_status *status);
/* It is kept until the server has it. Beyond the buffer's size, the oldest are dropped and counted.
 */
void uplink_send(struct uplink *uplink, struct dispatch *dispatch);

/* Replaces the buffer's content with the encoded orders, if there are new ones. */
bool uplink_take_orders(struct uplink *uplink, struct buffer *orders);
int64_t uplink_silence_ns(struct uplink *uplink); /* since the last orders */
/* 0, unless the server has said that there is no use in calling again. */
int uplink_refusal(struct uplink *uplink, struct error *err);
