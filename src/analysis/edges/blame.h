/* The time on a link belongs to both its ends. The service that the slow links have in common is
 * taken to be the cause. */
#pragma once

#include "result/group.h"

/* A link, and how much of the slowness it holds, in any one unit. */
struct slow_link {
	struct place place;
	double amount;
};

/* The service at the other end, if this is a link of `service`; else NULL. */
const struct symbol *link_peer(struct place place, const struct symbol *service);

/* The end of `link` that it shares with the other slow links; the callee if it is slow alone. */
struct frame link_blame(struct place link, const struct slow_link *links, size_t count);
