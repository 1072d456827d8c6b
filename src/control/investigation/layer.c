#include "control/investigation/layer.h"

#include "base/units.h"

/* For ample evidence; and twice that for any. */
#define PATIENCE_NS (6 * NS_PER_S)
#define AMPLE_REQUESTS 8
/* Where the budget keeps the points off more than this, evidence comes that much more slowly. */
#define USUAL_SHIFT 3
#define DOUBLINGS_MAX 2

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

static int64_t patience_for_any_ns(unsigned sample_shift)
{
	unsigned doublings = sample_shift > USUAL_SHIFT ? sample_shift - USUAL_SHIFT : 0;
	return (2 * PATIENCE_NS) << MIN(doublings, DOUBLINGS_MAX);
}

bool layer_is_awaited(const struct scene *scene, const struct investigation *investigation,
                      const struct finding *finding)
{
	int64_t since_ns = MAX(investigation->since_ns, investigation->search.kernel_since_ns);
	int64_t waited_ns = scene->settled_ns - since_ns;
	size_t wanted = waited_ns < PATIENCE_NS ? AMPLE_REQUESTS : WAIT_REQUESTS_MIN;
	return layer_is_wanted(scene, investigation) && scene->kernel_claim.granted &&
	       !scene->at_end && finding->wait.request_count < wanted &&
	       waited_ns < patience_for_any_ns(scene->kernel_claim.sample_shift);
}

void layer_warn(const struct scene *scene, const finding_list *findings, struct warnings *warnings)
{
	const struct finding *first = findings->count ? findings->items : NULL;
	if (!scene->was_kernel_sampled || !first || first->place.callee.name ||
	    first->wait.request_count >= WAIT_REQUESTS_MIN)
		return;
	warnings_add(warnings,
	             "the kernel's points were on too seldom to tell what %s waits for; "
	             "run for longer, or raise --budget",
	             first->blamed.name->text);
}
