#include "node/catalog.h"

#include "result/finding.h"
#include "trace/privacy.h"

#define POINTS_MAX 1000000 /* over all services */

_Static_assert(SAMPLE_SHIFT_MAX == WIRE_SAMPLE_DEPTH_MAX, "every shift must be able to record");
_Static_assert(WIRE_SERVICES > UINT8_MAX && WIRE_POINTS > UINT16_MAX, "any number is in range");

void catalog_free(struct catalog *catalog)
{
	for (size_t i = 0; i < WIRE_SERVICES; i++)
		free(catalog->services[i].points);
	vec_free(&catalog->points);
	vec_free(&catalog->gates);
	map_free(&catalog->by_name);
}

uint32_t catalog_index(const struct catalog *catalog, enum point_kind kind,
                       const struct symbol *service, const struct symbol *name)
{
	return map_get(&catalog->by_name, service->hash + kind, name->hash);
}

uint32_t catalog_add(struct catalog *catalog, struct point point)
{
	uint32_t index = map_get_or_add(&catalog->by_name, point.service->hash + point.kind,
	                                point.name->hash, catalog->points.count);
	if (index == catalog->points.count) {
		vec_push(&catalog->points, point);
		vec_push(&catalog->gates, NULL);
	}
	return index;
}

const struct symbol *catalog_probe_name(const struct catalog *catalog, uint16_t number)
{
	switch (number) {
	case WIRE_BUILTIN_OTHER_REQUESTS:
		return SYMBOL(OTHER_REQUESTS_NAME);
	case WIRE_BUILTIN_THREAD:
		return SYMBOL(THREAD_NAME);
	case WIRE_BUILTIN_PROCESS:
		return SYMBOL(CHILD_PROCESS_NAME);
	case WIRE_BUILTIN_QUEUE:
		return SYMBOL("(queue)");
	default:
		return catalog->probe_names[number];
	}
}

const struct symbol *catalog_service(struct catalog *catalog, uint8_t service)
{
	struct catalog_service *known = &catalog->services[service];
	if (known->name)
		return known->name;

	struct region *region = catalog->region;
	known->name = region_name(region, wire_load(&region->shared->service_names[service]));
	if (known->name)
		known->points = NEW(uint32_t, WIRE_POINTS);
	return known->name;
}

static void add_point(struct catalog *catalog, uint8_t service, uint16_t number, uint32_t flags)
{
	struct wire_service *shared = &catalog->region->shared->services[service];
	uint64_t location = wire_load(&shared->places[number].location);
	struct point point = {
		.kind = flags & WIRE_PLACE_VARIABLE ? POINT_VARIABLE : POINT_SPAN,
		.service = catalog->services[service].name,
		.name = region_name(catalog->region, wire_load(&shared->places[number].name)),
		.file = region_name(catalog->region, location >> 32),
		.line = (uint32_t)location,
		.is_call = flags & WIRE_PLACE_CALL,
	};
	if (!point.name || catalog->points.count >= POINTS_MAX)
		return;
	/* Its gate is never opened, so the program does not even work out the value. */
	point.is_withdrawn = point.kind == POINT_VARIABLE && privacy_hides(point.name->text);
	uint32_t index = catalog_add(catalog, point);
	/* A function of the same name may have come first. */
	struct point *known = &catalog->points.items[index];
	if (known->is_found && !known->skeleton && point.file)
		*known = point;
	catalog->gates.items[index] = point.is_withdrawn ? NULL : &shared->gates[number];
	catalog->services[service].points[number] = index + 1;
}

/* The processes mark the points that queries name, at any time. */
static void set_gate(uint8_t *switches, uint8_t gate)
{
	uint8_t former = wire_load(switches);
	while (!__atomic_compare_exchange_n(switches, &former, (former & WIRE_GATE_ADVISED) | gate,
	                                    false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		continue;
}

static void read_place(struct catalog *catalog, uint8_t service, uint16_t number)
{
	const uint32_t *points = catalog->services[service].points;
	uint32_t flags =
		wire_load(&catalog->region->shared->services[service].places[number].flags);
	if (!points[number] && (flags & WIRE_PLACE_LISTED))
		add_point(catalog, service, number, flags);

	/* Skeleton sites ignore the gate. It is opened for ordinary sites of the same name. */
	if (points[number] && (flags & WIRE_PLACE_SKELETON) &&
	    !catalog->points.items[points[number] - 1].skeleton) {
		catalog->points.items[points[number] - 1].skeleton = true;
		set_gate(catalog->gates.items[points[number] - 1], wire_gate(true, 0));
	}
}

void catalog_refresh(struct catalog *catalog)
{
	struct wire_region *shared = catalog->region->shared;
	for (size_t service = 0; service < WIRE_SERVICES; service++) {
		struct catalog_service *known = &catalog->services[service];
		if (!known->name)
			continue;
		uint32_t revision = wire_load(&shared->services[service].revision);
		if (revision == known->revision)
			continue;

		known->revision = revision;
		size_t end = WIRE_POINT_FIRST + (size_t)wire_load(&shared->points_used);
		for (size_t number = WIRE_POINT_FIRST; number < MIN(end, WIRE_POINTS); number++)
			read_place(catalog, service, number);
	}
}

const struct point *catalog_find(struct catalog *catalog, uint8_t service, uint16_t number)
{
	if (!catalog_service(catalog, service))
		return NULL;
	const uint32_t *points = catalog->services[service].points;
	if (!points[number])
		read_place(catalog, service, number);
	return points[number] ? &catalog->points.items[points[number] - 1] : NULL;
}

void catalog_switch(struct catalog *catalog, struct point_switch change)
{
	if (change.point >= catalog->points.count || catalog->points.items[change.point].skeleton ||
	    !catalog->gates.items[change.point])
		return;
	uint8_t gate = wire_gate(change.on, MIN(change.sample_shift, SAMPLE_SHIFT_MAX));
	set_gate(catalog->gates.items[change.point], gate);
}

void catalog_sample_type(struct catalog *catalog, uint32_t point, uint8_t sample_shift)
{
	if (point < catalog->points.count && catalog->gates.items[point] &&
	    !catalog->points.items[point].file)
		set_gate(catalog->gates.items[point], wire_gate(true, sample_shift));
}
