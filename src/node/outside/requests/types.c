#include "node/outside/requests/types.h"

#include <math.h>

#include "base/units.h"
#include "control/plane.h"
#include "trace/privacy.h"
#include "wire/public_type.h"

#define TYPES_MAX 200

void request_types_free(struct request_types *types)
{
	vec_free(&types->all);
	map_free(&types->index);
}

/* It is empty if the message does not tell. */
static struct slice read_type(struct message message, uint16_t port,
                              char text[static PROTOCOL_TYPE_MAX])
{
	size_t length = message.length ? protocol_type(message, text) : 0;
	if (length && privacy_hides_request_text())
		length = wire_public_type(text, length, port);
	return (struct slice){ text, length };
}

/* Watching begins anywhere in a stream, so a word that may be data has to come again. */
static bool is_in_doubt(struct request_types *types, struct message message, struct slice name)
{
	uint64_t hash = slice_hash(name);
	uint64_t *doubted = &types->doubted[hash % DOUBTED_WORDS];
	if (!protocol_may_be_midway(message) || *doubted == hash ||
	    map_get(&types->index, hash, 0) != MAP_MISSING)
		return false;
	*doubted = hash;
	return true;
}

struct request_type *request_types_find(struct request_types *types, struct message message,
                                        uint16_t port)
{
	char text[PROTOCOL_TYPE_MAX];
	struct slice name = read_type(message, port, text);
	if (!name.length || is_in_doubt(types, message, name))
		name.length = wire_type_of_port(port, text);
	if (types->all.count >= TYPES_MAX &&
	    map_get(&types->index, slice_hash(name), 0) == MAP_MISSING) {
		types->has_overflowed = true;
		name = slice_of("(other)");
	}
	uint32_t index = map_get_or_add(&types->index, slice_hash(name), 0, types->all.count);
	if (index >= types->all.count)
		vec_push(&types->all, (struct request_type){ .name = symbol_intern(name) });
	return &types->all.items[index];
}

bool request_types_know(const struct request_types *types, struct message message, uint16_t port)
{
	char text[PROTOCOL_TYPE_MAX];
	struct slice name = read_type(message, port, text);
	return name.length && map_get(&types->index, slice_hash(name), 0) != MAP_MISSING;
}

/* The rate follows the second before; a burst halves it on the way. */
static void adjust_rate(struct request_type *type, double kept_per_s, int64_t now_ns)
{
	double seconds = (double)(now_ns - type->counted_since_ns) / NS_PER_S;
	if (seconds >= 1) {
		double excess = fmax(type->seen / seconds / kept_per_s, 1);
		type->sample_shift = (uint8_t)fmin(ceil(log2(excess)), SAMPLE_SHIFT_MAX);
		type->counted_since_ns = now_ns;
		type->seen = type->kept = 0;
	} else if (type->kept > kept_per_s && type->sample_shift < SAMPLE_SHIFT_MAX) {
		type->sample_shift++;
		type->kept /= 2;
	}
}

double request_types_draw(const struct request_types *types, struct request_type *type,
                          int64_t now_ns, uint64_t lot)
{
	adjust_rate(type, fmax(types->kept_per_s, 1), now_ns);
	uint64_t one_in = UINT64_C(1) << type->sample_shift;
	bool is_kept = lot % one_in == 0;
	type->seen++;
	type->kept += is_kept;
	return is_kept ? (double)one_in : 0;
}
