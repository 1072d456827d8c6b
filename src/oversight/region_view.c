#include "oversight/region_view.h"

#include "wire/sampling.h"

/* What cannot be read counts as zero. */
#define READ(view, member, out)                                                                    \
	read_part(view, offsetof(struct wire_region, member), out, sizeof(*(out)))

static void read_part(struct region_view view, size_t offset, void *out, size_t size)
{
	if (target_read(view.target, view.address + offset, out, size))
		memset(out, 0, size);
}

static bool is_our_version(struct region_view view)
{
	struct wire_greeting greeting;
	READ(view, greeting, &greeting);
	return greeting.magic == WIRE_MAGIC && greeting.version == WIRE_VERSION;
}

enum lease region_view_lease(struct region_view view)
{
	if (!is_our_version(view))
		return LEASE_UNKNOWN;
	uint32_t clock;
	uint64_t lease_ticks;
	READ(view, clock, &clock);
	READ(view, lease_ticks, &lease_ticks);
	if (!lease_ticks)
		return LEASE_GIVEN_UP;
	return wire_ticks(clock) <= lease_ticks ? LEASE_HOLDS : LEASE_EXPIRED;
}

uint32_t region_view_count_advice(struct region_view view)
{
	uint32_t revision, count;
	READ(view, queries.revision, &revision);
	READ(view, queries.set.count, &count);
	return is_our_version(view) && revision ? MIN(count, ADVICE_MAX) : 0;
}

/* WIRE_SERVICES if the process has no slot. */
static uint32_t find_service(struct region_view view)
{
	uint32_t serial = 0;
	target_read(view.target, view.target->agent + offsetof(struct wire_agent, serial), &serial,
	            sizeof(serial));
	for (size_t slot = 0; serial && slot < WIRE_PROCESSES; slot++) {
		struct wire_process process;
		READ(view, processes[slot], &process);
		if (process.serial == serial)
			return MIN(process.service, WIRE_SERVICES);
	}
	return WIRE_SERVICES;
}

static const struct symbol *read_name(struct region_view view, uint32_t name)
{
	struct wire_name head;
	char text[WIRE_NAME_MAX];
	size_t offset = offsetof(struct wire_region, name_words[name % WIRE_NAME_WORDS]);
	read_part(view, offset, &head, sizeof(head));
	size_t length = MIN(head.length, sizeof(text));
	read_part(view, offset + sizeof(head), text, length);
	return symbol_intern((struct slice){ text, length });
}

void region_view_list_points(struct region_view view, name_list *out)
{
	uint32_t service = is_our_version(view) ? find_service(view) : WIRE_SERVICES;
	if (service == WIRE_SERVICES)
		return;
	uint32_t used;
	READ(view, points_used, &used);
	for (size_t point = WIRE_POINT_FIRST;
	     point < MIN(WIRE_POINT_FIRST + (size_t)used, WIRE_POINTS); point++) {
		uint8_t gate;
		struct wire_place place = { 0 };
		READ(view, services[service].gates[point], &gate);
		if (gate)
			READ(view, services[service].places[point], &place);
		if (place.flags && !(place.flags & (WIRE_PLACE_SKELETON | WIRE_PLACE_CALL)))
			vec_push(out, read_name(view, place.name));
	}
}
