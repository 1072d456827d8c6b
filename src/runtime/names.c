#include "runtime/names.h"

#include <string.h>

#define PROBES_MAX 256

static uint64_t hash_text(const char *text, size_t length)
{
	uint64_t hash = length;
	for (size_t i = 0; i < length; i++)
		hash = wire_mix(hash + (unsigned char)text[i]);
	return hash;
}

static uint32_t store_text(struct wire_region *region, const char *text, size_t length)
{
	if (wire_load(&region->name_words_used) >= WIRE_NAME_WORDS)
		return 0;
	uint32_t name = 1 + wire_add(&region->name_words_used, WIRE_NAME_WORDS_FOR(length));
	struct wire_name *entry = wire_name_at(region, name);
	if (!entry)
		return 0;
	entry->length = length;
	memcpy(entry->text, text, length);
	return name;
}

uint32_t names_intern(struct wire_region *region, const char *text)
{
	size_t length = strnlen(text, WIRE_NAME_MAX);
	uint64_t hash = hash_text(text, length);
	for (uint64_t probe = 0; probe < PROBES_MAX; probe++) {
		uint32_t *bucket = &region->name_buckets[(hash + probe) % WIRE_NAME_BUCKETS];
		if (!wire_load(bucket))
			wire_claim(bucket, store_text(region, text, length));

		uint32_t name = wire_load(bucket);
		const struct wire_name *entry = wire_name_at(region, name);
		if (!entry)
			return 0;
		if (entry->length == length && memcmp(entry->text, text, length) == 0)
			return name;
	}
	return 0;
}

uint32_t names_point(struct wire_region *region, uint32_t name, bool is_variable)
{
	struct wire_name *entry = wire_name_at(region, name);
	if (!entry)
		return WIRE_POINT_REFUSED;

	uint32_t *number = &entry->points[is_variable];
	if (!wire_load(number))
		wire_claim(number, WIRE_POINT_FIRST + wire_add(&region->points_used, 1));
	uint32_t point = wire_load(number);
	return point >= WIRE_POINT_FIRST && point < WIRE_POINTS ? point : WIRE_POINT_REFUSED;
}

int names_service(struct wire_region *region, uint32_t name)
{
	for (int service = 0; name && service < WIRE_SERVICES; service++) {
		wire_claim(&region->service_names[service], name);
		if (wire_load(&region->service_names[service]) == name)
			return service;
	}
	return -1;
}
