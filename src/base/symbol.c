#include "base/symbol.h"

#include <pthread.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

#define RECENT_COUNT 1024

static struct {
	pthread_mutex_t lock;
	struct map by_hash; /* (hash, how many with that hash came before) to an index */
	VEC(const struct symbol *) symbols;
	struct arena arena;
} table = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* Traces repeat a few names endlessly, so nearly every look-up ends here, without the lock. */
static _Thread_local const struct symbol *recent[RECENT_COUNT];

static const struct symbol *add_locked(struct slice text, uint64_t hash)
{
	struct symbol *symbol = arena_alloc(&table.arena, 1, sizeof(*symbol) + text.length + 1);
	symbol->hash = hash;
	symbol->length = text.length;
	if (text.length)
		memcpy(symbol->text, text.data, text.length);
	vec_push(&table.symbols, symbol);
	return symbol;
}

static const struct symbol *find_or_add(struct slice text, uint64_t hash)
{
	const struct symbol *symbol = NULL;
	pthread_mutex_lock(&table.lock);
	for (uint64_t collisions = 0; !symbol; collisions++) {
		uint32_t index =
			map_get_or_add(&table.by_hash, hash, collisions, table.symbols.count);
		if (index == table.symbols.count)
			symbol = add_locked(text, hash);
		else if (slice_equals(symbol_slice(table.symbols.items[index]), text))
			symbol = table.symbols.items[index];
	}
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
	const struct symbol **slot = &recent[hash % RECENT_COUNT];
	if (*slot && (*slot)->hash == hash && slice_equals(symbol_slice(*slot), text))
		return *slot;
	if (!utf8_is_valid(text))
		return intern_repaired(text);
	*slot = find_or_add(text, hash);
	return *slot;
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
	pthread_mutex_unlock(&table.lock);
	return symbol;
}
