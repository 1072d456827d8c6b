#include "base/symbol.h"

#include <pthread.h>

#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

#define RECENT_COUNT 1024
#define PERMANENT UINT32_MAX /* in place of a count of leases */

static struct {
	pthread_mutex_t lock;
	struct map by_hash; /* (hash, how many with that hash came before) to an index */
	VEC(struct symbol *) symbols;
	VEC(uint32_t) vacancies; /* indices whose symbols were freed */
} table = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* Traces repeat a few names endlessly, so nearly every look-up ends here, without the lock. */
static _Thread_local const struct symbol *recent[RECENT_COUNT];

static _Thread_local struct symbol_lease *current_lease;

static uint32_t add_locked(struct slice text, uint64_t hash)
{
	struct symbol *symbol = memory_alloc(1, sizeof(*symbol) + text.length + 1);
	symbol->hash = hash;
	symbol->length = text.length;
	if (text.length)
		memcpy(symbol->text, text.data, text.length);
	if (!table.vacancies.count) {
		vec_push(&table.symbols, symbol);
		return table.symbols.count - 1;
	}
	uint32_t index = table.vacancies.items[--table.vacancies.count];
	table.symbols.items[index] = symbol;
	return index;
}

static void hold_locked(struct symbol *symbol)
{
	struct symbol_lease *lease = current_lease;
	if (!lease)
		symbol->leases = PERMANENT;
	if (!lease || symbol->leases == PERMANENT)
		return;
	uint32_t count = lease->symbols.count;
	if (map_get_or_add(&lease->held, (uintptr_t)symbol, 0, count) == count) {
		vec_push(&lease->symbols, symbol);
		symbol->leases++;
	}
}

static const struct symbol *find_or_add(struct slice text, uint64_t hash)
{
	struct symbol *symbol = NULL;
	pthread_mutex_lock(&table.lock);
	for (uint64_t collisions = 0;; collisions++) {
		uint32_t index = map_get(&table.by_hash, hash, collisions);
		if (index == MAP_MISSING) {
			index = add_locked(text, hash);
			map_set(&table.by_hash, hash, collisions, index);
		}
		symbol = table.symbols.items[index];
		if (slice_equals(symbol_slice(symbol), text))
			break;
		symbol->leases = PERMANENT; /* or its going would hide those behind it */
	}
	hold_locked(symbol);
	if (symbol->leases == PERMANENT)
		recent[hash % RECENT_COUNT] = symbol;
	pthread_mutex_unlock(&table.lock);
	return symbol;
}

static const struct symbol *intern_repaired(struct slice text)
{
	struct buffer repaired = { 0 };
	utf8_repair(&repaired, text);
	struct slice valid = buffer_slice(&repaired);
	const struct symbol *symbol = find_or_add(valid, slice_hash(valid));
	buffer_free(&repaired);
	return symbol;
}

const struct symbol *symbol_intern(struct slice text)
{
	uint64_t hash = slice_hash(text);
	const struct symbol *known = recent[hash % RECENT_COUNT];
	if (known && known->hash == hash && slice_equals(symbol_slice(known), text))
		return known;
	return utf8_is_valid(text) ? find_or_add(text, hash) : intern_repaired(text);
}

const struct symbol *symbol_of(const char *text)
{
	return symbol_intern(slice_of(text));
}

const struct symbol *symbol_with_hash(uint64_t hash)
{
	pthread_mutex_lock(&table.lock);
	uint32_t index = map_get(&table.by_hash, hash, 0);
	const struct symbol *symbol = index == MAP_MISSING ? NULL : table.symbols.items[index];
	if (symbol && symbol->leases != PERMANENT)
		symbol = NULL;
	pthread_mutex_unlock(&table.lock);
	return symbol;
}

const struct symbol *symbol_keep(const struct symbol *symbol)
{
	pthread_mutex_lock(&table.lock);
	((struct symbol *)symbol)->leases = PERMANENT;
	pthread_mutex_unlock(&table.lock);
	return symbol;
}

void symbol_lease_enter(struct symbol_lease *lease)
{
	current_lease = lease;
}

void symbol_lease_leave(void)
{
	current_lease = NULL;
}

static void release_locked(struct symbol *symbol)
{
	if (symbol->leases == PERMANENT || --symbol->leases)
		return;
	uint64_t collisions = 0;
	while (table.symbols.items[map_get(&table.by_hash, symbol->hash, collisions)] != symbol)
		collisions++;
	vec_push(&table.vacancies, map_get(&table.by_hash, symbol->hash, collisions));
	map_remove(&table.by_hash, symbol->hash, collisions);
	free(symbol);
}

void symbol_lease_free(struct symbol_lease *lease)
{
	pthread_mutex_lock(&table.lock);
	vec_for_each(symbol, &lease->symbols)
		release_locked((struct symbol *)*symbol);
	pthread_mutex_unlock(&table.lock);
	vec_free(&lease->symbols);
	map_free(&lease->held);
}
