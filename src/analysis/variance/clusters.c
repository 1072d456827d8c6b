#include "analysis/variance/clusters.h"

#include <math.h>

#include "analysis/edges/blame.h"

#define COMPANION_CORRELATION_MIN 0.5
#define COMPANION_SHARE_MIN 0.01

static struct frame blame_link(const struct suspects *suspects, struct place link)
{
	struct slow_link links[SUSPECTS_MAX];
	size_t count = 0;
	for (size_t i = 0; i < suspects->count; i++) {
		const struct suspect *suspect = &suspects->items[i];
		if (suspect->share >= COMPANION_SHARE_MIN)
			links[count++] = (struct slow_link){ suspect->place, suspect->share };
	}
	return link_blame(link, links, count);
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
		bool shares_end = is_link && link_peer(other->place, cluster.blamed.service);
		cluster.members[i] =
			shares_end || cluster.correlations[i] >= COMPANION_CORRELATION_MIN;
		cluster.share += shares_end ? other->share : 0;
		cluster.joint_share += cluster.members[i] ? other->share : 0;
	}
	cluster.share = fmin(cluster.share, 1);
	cluster.joint_share = fmin(cluster.joint_share, 1);
	return cluster;
}
