#include "inject/target_landmarks.h"

#include "wire/agent.h"

static bool knows_layout(const struct target *target)
{
	uint32_t version;
	return target->agent && !target_read(target, target->agent, &version, sizeof(version)) &&
	       version == WIRE_AGENT_VERSION;
}

static uint64_t address_in(const struct target *target, enum wire_landmark_kind kind)
{
	return target->agent + offsetof(struct wire_agent, landmarks) +
	       kind * sizeof(struct wire_landmark);
}

static bool is_marked(const struct target *target, enum wire_landmark_kind kind)
{
	uint64_t address = address_in(target, kind) + offsetof(struct wire_landmark, length);
	uint64_t length;
	return !target_read(target, address, &length, sizeof(length)) && length;
}

bool target_has_landmarks(const struct target *target)
{
	return knows_layout(target) && is_marked(target, WIRE_LANDMARK_WAIT) &&
	       is_marked(target, WIRE_LANDMARK_READ);
}

int target_read_landmark(const struct target *target, enum wire_landmark_kind kind,
                         struct wire_landmark *out)
{
	return target_read(target, address_in(target, kind), out, sizeof(*out));
}

/* Only as far as it was written, as each further page would cost the process memory. */
static void wipe(const struct target *target, enum wire_landmark_kind kind)
{
	struct wire_landmark *landmark = NEW(struct wire_landmark, 1);
	size_t size = target_read_landmark(target, kind, landmark) ? 0 : sizeof(*landmark);
	while (size && !((const uint8_t *)landmark)[size - 1])
		size--;
	memset(landmark, 0, size);
	if (size)
		target_write(target, address_in(target, kind), landmark, size);
	free(landmark);
}

void target_wipe_landmarks(const struct target *target)
{
	if (!knows_layout(target))
		return;
	for (enum wire_landmark_kind kind = 0; kind < WIRE_LANDMARK_COUNT; kind++)
		wipe(target, kind);
}
