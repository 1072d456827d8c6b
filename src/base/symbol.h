/* Interned names: services, operations, attribute keys. Equal text gives the same pointer, so
 * names compare with ==. Symbols are valid UTF-8, live as long as the process, and may be made and
 * read on any thread. Values, which are unbounded, belong in arenas instead. */
#pragma once

#include "base/slice.h"

struct symbol {
	uint64_t hash; /* of the text: unlike the address, the same in every run */
	uint32_t length;
	char text[]; /* NUL-terminated */
};

const struct symbol *symbol_intern(struct slice text); /* repairs invalid UTF-8 */
const struct symbol *symbol_of(const char *text);
const struct symbol *symbol_with_hash(uint64_t hash); /* NULL if there is none */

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
			symbol_ = symbol_of("" literal);                                           \
			__atomic_store_n(&cached_, symbol_, __ATOMIC_RELEASE);                     \
		}                                                                                  \
		symbol_;                                                                           \
	})
