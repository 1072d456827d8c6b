#include "runtime/agent/mail.h"

#include "runtime/agent/agent.h"

#define WAYS 32
#define FINGERPRINT_BYTES 192
#define KEY_FREE 0
#define KEY_BUSY 1

static uint64_t usable(uint64_t key)
{
	return key | 2;
}

static size_t first_way(uint64_t key)
{
	return wire_mix(key) % (WIRE_LETTERS / WAYS) * WAYS;
}

static bool has_expired(const struct wire_flows *flows, size_t way, uint64_t ticks)
{
	return (int64_t)(ticks - flows->letters[way].ticks) > (int64_t)flows->letter_life_ticks;
}

/* Returns a way that is now busy, or SIZE_MAX. Letters that nobody claims pile up, and must not
 * keep out new ones. */
static size_t take_way(struct wire_flows *flows, uint64_t key)
{
	size_t first = first_way(key);
	for (size_t way = first; way < first + WAYS; way++) {
		if (wire_load(&flows->letter_keys[way]) == KEY_FREE &&
		    __sync_bool_compare_and_swap(&flows->letter_keys[way], KEY_FREE, KEY_BUSY))
			return way;
	}
	size_t oldest = first;
	for (size_t way = first; way < first + WAYS; way++)
		oldest = flows->letters[way].ticks < flows->letters[oldest].ticks ? way : oldest;
	uint64_t former = wire_load(&flows->letter_keys[oldest]);
	return former != KEY_BUSY && __sync_bool_compare_and_swap(&flows->letter_keys[oldest],
	                                                          former, KEY_BUSY)
	               ? oldest
	               : SIZE_MAX;
}

void mail_post(uint64_t key, struct wire_letter letter, struct message message)
{
	struct wire_flows *flows = &process.region->flows;
	letter.length = message.length < FINGERPRINT_BYTES ? message.length : FINGERPRINT_BYTES;
	if (!agent_can_read(message.bytes, letter.length))
		return;
	letter.fingerprint = wire_hash_bytes(message.bytes, letter.length);
	letter.ticks = wire_ticks(process.clock);
	if (!wire_load(&flows->has_letters))
		wire_store(&flows->has_letters, true);

	size_t way = take_way(flows, key);
	if (way == SIZE_MAX)
		return;
	flows->letters[way] = letter;
	wire_store(&flows->letter_keys[way], usable(key));
}

void mail_retract(uint64_t key, uint64_t parent)
{
	struct wire_flows *flows = &process.region->flows;
	for (size_t way = first_way(key); way < first_way(key) + WAYS; way++) {
		if (wire_load(&flows->letter_keys[way]) == usable(key) &&
		    flows->letters[way].parent == parent &&
		    __sync_bool_compare_and_swap(&flows->letter_keys[way], usable(key), KEY_FREE))
			return;
	}
}

/* A receiver that reads a short header first cannot check the fingerprint. */
static bool fits(const struct wire_letter *letter, struct message message)
{
	size_t length = wire_load(&letter->length);
	return message.length < length ||
	       wire_hash_bytes(message.bytes, length) == letter->fingerprint;
}

bool mail_claim(uint64_t key, bool is_shared, struct message message, struct wire_letter *out)
{
	struct wire_flows *flows = &process.region->flows;
	if (!wire_load(&flows->has_letters))
		return false;

	size_t oldest = 0;
	size_t fitting = 0;
	for (size_t way = first_way(key); way < first_way(key) + WAYS; way++) {
		if (wire_load(&flows->letter_keys[way]) != usable(key) ||
		    !fits(&flows->letters[way], message) ||
		    has_expired(flows, way, wire_ticks(process.clock)))
			continue;
		if (!fitting++ || flows->letters[way].ticks < flows->letters[oldest].ticks)
			oldest = way;
	}
	if (!fitting ||
	    !__sync_bool_compare_and_swap(&flows->letter_keys[oldest], usable(key), KEY_BUSY))
		return false;
	*out = flows->letters[oldest];
	wire_store(&flows->letter_keys[oldest], KEY_FREE);
	if (!is_shared || fitting == 1)
		return true;

	/* The one that was taken may have been another's, so the rest are in doubt as well. */
	for (size_t way = first_way(key); way < first_way(key) + WAYS; way++) {
		if (wire_load(&flows->letter_keys[way]) == usable(key) &&
		    fits(&flows->letters[way], message))
			__sync_bool_compare_and_swap(&flows->letter_keys[way], usable(key),
			                             KEY_FREE);
	}
	return false;
}
