#include "analysis/variance/clusters.h"

#include <math.h>

#define COMPANION_CORRELATION_MIN 0.5
#define COMPANION_SHARE_MIN 0.01
/* For the caller to be blamed, its links to others must hold this part of what the leader's do. */
#define OTHER_LINKS_PART_MIN 0.3

/* The service at the other end, if this is a link of `service`; else NULL. */
static const struct symbol *peer_of(const struct suspect *suspect, const struct symbol *service)
{
	const struct place *place = &suspect->place;
	if (!place->callee.name || suspect->share < COMPANION_SHARE_MIN)
		return NULL;
	if (place->operation.service == service)
		return place->callee.service;
	return place->callee.service == service ? place->operation.service : NULL;
}

/* The share of the links of `service`: all of them, or those to one `peer`. */
static double link_share(const struct suspects *suspects, const struct symbol *service,
                         const struct symbol *peer)
{
	double share = 0;
	for (size_t i = 0; i < suspects->count; i++) {
		const struct symbol *other = peer_of(&suspects->items[i], service);
		if (other && (!peer || other == peer))
			share += suspects->items[i].share;
	}
	return share;
}

/* The end that the slow links have in common; the callee where only one link is slow. */
static struct frame blame_link(const struct suspects *suspects, struct place link)
{
	double between = link_share(suspects, link.operation.service, link.callee.service);
	double caller_others = link_share(suspects, link.operation.service, NULL) - between;
	double callee_others = link_share(suspects, link.callee.service, NULL) - between;
	bool is_caller =
		caller_others > callee_others && caller_others >= OTHER_LINKS_PART_MIN * between;
	return is_caller ? link.operation : link.callee;
}

struct cluster cluster_around(const struct cohort *cohort, const struct suspects *suspects,
                              size_t leader, const bool *taken)
{
	const struct suspect *first = &suspects->items[leader];
	bool is_link = first->place.callee.name != NULL;
	struct cluster cluster = {
		.leader = first,
		.blamed = is_link ? blame_link(suspects, first->place) : first->place.operation,
		.share = first->share,
		.joint_share = first->share,
	};
	cluster.members[leader] = true;

	struct sample times = sample_with(cohort->latency, first->taken_ns);
	for (size_t i = leader + 1; i < suspects->count; i++) {
		const struct suspect *other = &suspects->items[i];
		if (taken[i] || other->share < COMPANION_SHARE_MIN)
			continue;
		cluster.correlations[i] = sample_correlation(times, other->taken_ns);
		bool shares_end = is_link && peer_of(other, cluster.blamed.service);
		cluster.members[i] =
			shares_end || cluster.correlations[i] >= COMPANION_CORRELATION_MIN;
		cluster.share += shares_end ? other->share : 0;
		cluster.joint_share += cluster.members[i] ? other->share : 0;
	}
	cluster.share = fmin(cluster.share, 1);
	cluster.joint_share = fmin(cluster.joint_share, 1);
	return cluster;
}
