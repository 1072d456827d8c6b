#include "result/finding.h"

#include "base/map.h"

const char *finding_kind_name(enum finding_kind kind)
{
	return kind == FINDING_SLOW ? "slow" : "variance";
}

/* A service's slow links are one cause, whichever of them happens to be the slowest. */
uint32_t finding_id(const struct finding *finding)
{
	uint64_t kind = slice_hash(slice_of(finding_kind_name(finding->kind)));
	uint64_t operation = finding->place.callee.name ? 0 : finding->blamed.name->hash;
	return (uint32_t)hash_pair(hash_pair(kind, finding->blamed.service->hash), operation);
}

bool finding_passes(const struct finding *finding, struct frame frame)
{
	for (size_t i = 0; i < finding->stack_count; i++) {
		if (frame_equals(finding->stack[i], frame))
			return true;
	}
	return false;
}
