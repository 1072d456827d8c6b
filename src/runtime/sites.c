#include "runtime/sites.h"

#include "runtime/mapping.h"
#include "runtime/names.h"
#include "runtime/process.h"

/* Without a node every site stays at index 0, whose gate is then shut. */
static const uint8_t shut_gate;
const uint8_t *pythia_gates = &shut_gate;

static uint64_t own_points[WIRE_POINTS / 64]; /* a bit for each that this process has */

static void list_point(struct wire_service *service, uint32_t point, struct wire_place place)
{
	struct wire_place *listed = &service->places[point];
	if ((wire_load(&listed->flags) & place.flags) == place.flags)
		return;
	__sync_bool_compare_and_swap(&listed->location, 0, place.location);
	wire_store(&listed->name, place.name);
	__atomic_fetch_or(&listed->flags, place.flags, __ATOMIC_RELEASE);
	wire_add(&service->revision, 1);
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
		list_point(&region->services[wire_load(&process.service)], point, place);
	}
	wire_store(&site->index, point);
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
	struct wire_service *service = &region->services[number];
	for (uint32_t word = 0; word < WIRE_POINTS / 64; word++) {
		for (uint64_t bits = wire_load(&own_points[word]); bits; bits &= bits - 1) {
			uint32_t point = word * 64 + __builtin_ctzll(bits);
			list_point(service, point, former->places[point]);
		}
	}
	wire_store(&service->gates[WIRE_POINT_UNREGISTERED], wire_gate(true, 0));
	wire_store(&process.service, number);
	wire_store(&pythia_gates, service->gates);
	return true;
}

void pythia_set_service(const char *name)
{
	if (process.region && name && *name && sites_serve(name))
		process_announce_service();
}
