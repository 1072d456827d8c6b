#include "control/investigation/layer.h"

#include "base/units.h"

#define PATIENCE_NS (6 * NS_PER_S)

/* The time on a link is no one thread's. */
bool layer_is_wanted(const struct scene *scene, const struct investigation *investigation)
{
	const struct search *search = &investigation->search;
	if (investigation->phase == PHASE_WATCHING || search->lead.place.callee.name ||
	    !scene->points.kernel.count)
		return false;
	return investigation->phase == PHASE_EXPLAINING || investigation->phase == PHASE_LAYERING ||
	       (scene->strategy->kernel != KERNEL_LAST && search->has_anchor);
}

bool layer_is_awaited(const struct scene *scene, const struct investigation *investigation,
                      const struct finding *finding)
{
	int64_t since_ns = MAX(investigation->since_ns, investigation->search.kernel_since_ns);
	return layer_is_wanted(scene, investigation) && scene->kernel_claim.granted &&
	       finding->wait.request_count < WAIT_REQUESTS_MIN && !scene->at_end &&
	       scene->settled_ns - since_ns < PATIENCE_NS;
}
