#include "runtime/sites.h"

#include <string.h>

#include "runtime/mapping.h"
#include "runtime/names.h"
#include "runtime/process.h"

/* Without a node every site stays at index 0, whose gate is then shut. */
static const uint8_t shut_gate;
const uint8_t *pythia_gates = &shut_gate;

static uint64_t own_points[WIRE_POINTS / 64]; /* a bit for each that this process has */

/* The node hears of a point too late to count its first passings, so the process weaves it. */
static void list_point(struct wire_region *region, int service_number, uint32_t point,
                       struct wire_place place)
{
	struct wire_service *service = &region->services[service_number];
	struct wire_place *listed = &service->places[point];
	if ((wire_load(&listed->flags) & place.flags) != place.flags) {
		__sync_bool_compare_and_swap(&listed->location, 0, place.location);
		wire_store(&listed->name, place.name);
		__atomic_fetch_or(&listed->flags, place.flags, __ATOMIC_SEQ_CST);
		wire_add(&service->revision, 1);
	}
	/* Last, so that a node which installs queries meanwhile finds the point listed. */
	if (wire_place_is_advised(region, place))
		__atomic_fetch_or(&service->gates[point], WIRE_GATE_ADVISED, __ATOMIC_SEQ_CST);
}

static struct wire_place describe(const struct pythia_site *site)
{
	uint64_t file = names_intern(process.region, site->file);
	struct wire_place place = {
		.location = file << 32 | (uint32_t)site->line,
		.name = names_intern(process.region, site->name),
		.flags = WIRE_PLACE_LISTED,
	};
	if (site->kind == PYTHIA_SITE_VARIABLE)
		place.flags |= WIRE_PLACE_VARIABLE;
	else if (site->kind != PYTHIA_SITE_SPAN && site->kind != PYTHIA_SITE_EVENT)
		place.flags |= WIRE_PLACE_SKELETON;
	return place;
}

void pythia_register(struct pythia_site *site)
{
	struct wire_region *region = process.region;
	if (!region || wire_load(&site->index) != WIRE_POINT_UNREGISTERED)
		return;

	struct wire_place place = describe(site);
	uint32_t point = names_point(region, place.name, place.flags & WIRE_PLACE_VARIABLE);
	if (point == WIRE_POINT_REFUSED) {
		wire_add(&region->refused, 1);
	} else {
		__atomic_fetch_or(&own_points[point / 64], UINT64_C(1) << point % 64,
		                  __ATOMIC_RELEASE);
		list_point(region, (int)wire_load(&process.service), point, place);
	}
	wire_store(&site->index, point);
}

uint16_t sites_add_named(const char *name, uint32_t flags)
{
	struct wire_region *region = process.region;
	struct wire_place place = { .name = names_intern(region, name),
		                    .flags = flags | WIRE_PLACE_LISTED };
	uint32_t point = names_point(region, place.name, false);
	if (point == WIRE_POINT_REFUSED)
		wire_add(&region->refused, 1);
	else
		list_point(region, (int)wire_load(&process.service), point, place);
	return point;
}

static uint32_t copy_name(struct wire_region *to, uint32_t name)
{
	char text[WIRE_NAME_MAX + 1];
	wire_name_copy(process.region, name, text);
	return names_intern(to, text);
}

/* The sites cannot be found again, so they keep their numbers, and no new name may get those. */
int sites_move(struct wire_region *to)
{
	const struct wire_region *from = process.region;
	int number = names_service(to, copy_name(to, from->service_names[process.service]));
	if (number < 0 || !mapping_expose(&to->services[number], sizeof(struct wire_service)))
		return -1;
	for (uint32_t point = WIRE_POINT_FIRST; point < WIRE_POINTS; point++) {
		if (!(wire_load(&own_points[point / 64]) >> point % 64 & 1))
			continue;
		while (WIRE_POINT_FIRST + wire_load(&to->points_used) <= point)
			wire_add(&to->points_used, 1);
		struct wire_place place = from->services[process.service].places[point];
		place.name = copy_name(to, place.name);
		place.location = (uint64_t)copy_name(to, place.location >> 32) << 32 |
		                 (uint32_t)place.location;
		list_point(to, number, point, place);
	}
	return number;
}

void sites_use_service(int number)
{
	struct wire_service *service = &process.region->services[number];
	wire_store(&service->gates[WIRE_POINT_UNREGISTERED], wire_gate(true, 0));
	wire_store(&process.service, number);
	wire_store(&pythia_gates, service->gates);
}

bool sites_serve(const char *service_name)
{
	struct wire_region *region = process.region;
	int number = names_service(region, names_intern(region, service_name));
	if (number < 0 || !mapping_expose(&region->services[number], sizeof(struct wire_service))) {
		wire_add(&region->refused, 1);
		return false;
	}

	const struct wire_service *former = &region->services[wire_load(&process.service)];
	for (uint32_t word = 0; word < WIRE_POINTS / 64; word++) {
		for (uint64_t bits = wire_load(&own_points[word]); bits; bits &= bits - 1) {
			uint32_t point = word * 64 + __builtin_ctzll(bits);
			list_point(region, number, point, former->places[point]);
		}
	}
	sites_use_service(number);
	return true;
}

void pythia_set_service(const char *name)
{
	if (process.region && name && *name && sites_serve(name))
		process_announce_service();
}
