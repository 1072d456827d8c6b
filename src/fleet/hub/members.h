/* The nodes, as their calls show them. The hub is locked. */
#pragma once

#include "fleet/hub/state.h"

/* Finds or adds it, and notes its status. NULL if that is malformed. */
struct member *members_greet(struct hub *hub, const struct node_call *call, int64_t now_ns);
void members_forget_silent(struct hub *hub, int64_t now_ns);
void member_free(struct member *member);

bool member_is_connected(const struct member *member, int64_t now_ns);
/* Whether the loop waits for it: it traces, and may yet come back with what it has buffered. */
bool member_is_awaited(const struct member *member, int64_t now_ns);
/* The host of the node that has this address; or NULL. */
const struct symbol *members_host_at(const struct hub *hub, struct slice address);
bool members_have_host(const struct hub *hub, const struct symbol *host);
