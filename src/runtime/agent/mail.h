/* Posts and claims the letters of wire/flows.h, without locks. Where there is no room the oldest
 * gives way, and its receiver then starts a request of its own. */
#pragma once

#include "runtime/agent/agent.h"
#include "wire/protocol.h"

#pragma GCC visibility push(hidden)

void mail_post(uint64_t key, struct wire_letter letter, struct message message);
/* Takes back a letter that nobody has claimed, as when its receiver is not traced. */
void mail_retract(uint64_t key, uint64_t parent);
/* Takes the oldest letter that fits. If several senders share the key, only one may fit: no parent
 * is better than a wrong one. */
bool mail_claim(uint64_t key, bool is_shared, struct message message, struct wire_letter *out);

#pragma GCC visibility pop
