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

bool target_has_landmark(const struct target *target, enum wire_landmark_kind kind)
{
	uint64_t address = address_in(target, kind) + offsetof(struct wire_landmark, length);
	uint64_t length;
	return knows_layout(target) && !target_read(target, address, &length, sizeof(length)) &&
	       length;
}

/* It is wiped only as far as it was written, as each further page would cost the process memory. */
int target_take_landmark(const struct target *target, enum wire_landmark_kind kind,
                         struct wire_landmark *out)
{
	int status = knows_layout(target)
	                     ? target_read(target, address_in(target, kind), out, sizeof(*out))
	                     : -ENOENT;
	size_t size = status ? 0 : sizeof(*out);
	while (size && !((const uint8_t *)out)[size - 1])
		size--;
	if (!size)
		return status;
	uint8_t *zeroes = NEW(uint8_t, size);
	target_write(target, address_in(target, kind), zeroes, size);
	free(zeroes);
	return 0;
}

void target_wipe_landmarks(const struct target *target)
{
	struct wire_landmark *landmark = NEW(struct wire_landmark, 1);
	for (enum wire_landmark_kind kind = 0; kind < WIRE_LANDMARK_COUNT; kind++)
		target_take_landmark(target, kind, landmark);
	free(landmark);
}
