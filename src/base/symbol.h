/* Interned names: services, operations, attribute keys. Equal text gives the same pointer, so
 * names compare with ==. Symbols are valid UTF-8, live as long as the process, and may be made and
 * read on any thread. Values, which are unbounded, belong in arenas instead. */
#pragma once

#include "base/map.h"
#include "base/slice.h"
#include "base/vec.h"

struct symbol {
	uint64_t hash; /* of the text: unlike the address, the same in every run */
	uint32_t length;
	uint32_t leases; /* for symbol.c alone */
	char text[];     /* NUL-terminated */
};

const struct symbol *symbol_intern(struct slice text); /* repairs invalid UTF-8 */
const struct symbol *symbol_of(const char *text);
const struct symbol *symbol_with_hash(uint64_t hash); /* NULL if there is none */

/* Lets a server work on what people type, without keeping its names for ever. Between enter and
 * leave, the symbols that this thread makes live only until the lease is freed, unless somebody
 * also makes them outside a lease. So nothing that remembers symbols, such as a store or
 * resource_intern(), may be called in between. A zeroed lease is ready. */
struct symbol_lease {
	VEC(const struct symbol *) symbols;
	struct map held; /* from (address, 0) to an index into `symbols` */
};

void symbol_lease_enter(struct symbol_lease *lease);
void symbol_lease_leave(void);
void symbol_lease_free(struct symbol_lease *lease);
/* Makes a leased symbol live as long as the process, and returns it. */
const struct symbol *symbol_keep(const struct symbol *symbol);

static inline struct slice symbol_slice(const struct symbol *symbol)
{
	struct slice slice = { symbol->text, symbol->length };
	return slice;
}

/* The symbol for a string literal, looked up once per place in the source. */
#define SYMBOL(literal)                                                                            \
	({                                                                                         \
		static const struct symbol *cached_;                                               \
		const struct symbol *symbol_ = __atomic_load_n(&cached_, __ATOMIC_ACQUIRE);        \
		if (!symbol_) {                                                                    \
			symbol_ = symbol_keep(symbol_of("" literal));                              \
			__atomic_store_n(&cached_, symbol_, __ATOMIC_RELEASE);                     \
		}                                                                                  \
		symbol_;                                                                           \
	})
