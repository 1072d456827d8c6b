#include "runtime/agent/request_type.h"

#include <string.h>

#include "runtime/sites.h"
#include "wire/public_type.h"

#define NAMES_MAX 200 /* of each kind */
#define BUCKETS 1024
#define POINT_BITS UINT64_C(0xffff)

/* A bucket holds a name's hash, with its point in the low bits. */
struct names {
	uint64_t buckets[BUCKETS];
	uint32_t count;
	uint16_t overflow;
};

static struct names types, callees;

void request_types_forget(void)
{
	types = callees = (struct names){ 0 };
}

__attribute__((noinline)) static uint16_t add_name(struct names *names, uint64_t *bucket,
                                                   uint64_t hash, const char *text, size_t length)
{
	uint32_t flags = WIRE_PLACE_SKELETON | (names == &callees ? WIRE_PLACE_CALL : 0);
	if (wire_load(&names->count) >= NAMES_MAX) {
		wire_store(&process.region->flows.has_too_many_names, true);
		names->overflow = names->overflow
		                          ?: sites_add_named(names == &types ? "(other)"
		                                                             : "call another peer",
		                                             flags);
		return names->overflow;
	}
	char name[WIRE_NAME_MAX] = "";
	memcpy(name, text, length < sizeof(name) ? length : sizeof(name) - 1);
	uint16_t point = sites_add_named(name, flags);
	if (__sync_bool_compare_and_swap(bucket, 0, hash | point))
		wire_add(&names->count, 1);
	return point;
}

/* The one that has the hash, or else an empty one. */
static inline uint64_t *bucket_of(struct names *names, uint64_t hash)
{
	for (size_t index = (hash >> 16) % BUCKETS;; index = (index + 1) % BUCKETS) {
		uint64_t known = wire_load(&names->buckets[index]);
		if (!known || (known & ~POINT_BITS) == hash)
			return &names->buckets[index];
	}
}

static inline uint16_t point_of(struct names *names, const char *text, size_t length)
{
	uint64_t hash = wire_hash_bytes(text, length) & ~POINT_BITS;
	uint64_t *bucket = bucket_of(names, hash);
	uint64_t known = wire_load(bucket);
	return (known & ~POINT_BITS) == hash ? known & POINT_BITS
	                                     : add_name(names, bucket, hash, text, length);
}

/* Apart, so that its table stays out of the hooks' own code. */
__attribute__((noinline)) size_t request_type_make_public(char name[static PROTOCOL_TYPE_MAX],
                                                          size_t length, uint16_t port)
{
	return wire_public_type(name, length, port);
}

uint16_t request_type_point(const char *name, size_t length)
{
	return point_of(&types, name, length);
}

uint16_t request_callee_point(const char *name)
{
	return point_of(&callees, name, strlen(name));
}

bool request_type_is_known(const char *name, size_t length)
{
	uint64_t hash = wire_hash_bytes(name, length) & ~POINT_BITS;
	return wire_load(bucket_of(&types, hash)) != 0;
}
