#include "analysis/edges/blame.h"

/* For the caller to be blamed, its links to others must hold this part of what the two's do. */
#define OTHER_LINKS_PART_MIN 0.3

const struct symbol *link_peer(struct place place, const struct symbol *service)
{
	if (!place.callee.name)
		return NULL;
	if (place.operation.service == service)
		return place.callee.service;
	return place.callee.service == service ? place.operation.service : NULL;
}

/* Of the links of `service`: all of them, or those to one `peer`. */
static double amount_of(const struct slow_link *links, size_t count, const struct symbol *service,
                        const struct symbol *peer)
{
	double amount = 0;
	for (size_t i = 0; i < count; i++) {
		const struct symbol *other = link_peer(links[i].place, service);
		if (other && (!peer || other == peer))
			amount += links[i].amount;
	}
	return amount;
}

struct frame link_blame(struct place link, const struct slow_link *links, size_t count)
{
	double between = amount_of(links, count, link.operation.service, link.callee.service);
	double caller_others = amount_of(links, count, link.operation.service, NULL) - between;
	double callee_others = amount_of(links, count, link.callee.service, NULL) - between;
	bool is_caller =
		caller_others > callee_others && caller_others >= OTHER_LINKS_PART_MIN * between;
	return is_caller ? link.operation : link.callee;
}
