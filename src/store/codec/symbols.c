#include "store/codec/symbols.h"

enum {
	NO_SYMBOL,
	NEW_SYMBOL,
	FIRST_KNOWN_SYMBOL
};

void symbol_put(struct buffer *column, struct map *numbers, const struct symbol *symbol)
{
	if (!symbol) {
		column_put(column, NO_SYMBOL);
		return;
	}
	uint32_t fresh = numbers->count;
	uint32_t number = map_get_or_add(numbers, (uintptr_t)symbol, 0, fresh);
	column_put(column, number == fresh ? NEW_SYMBOL : FIRST_KNOWN_SYMBOL + number);
	if (number == fresh)
		column_put_text(column, symbol_slice(symbol));
}

const struct symbol *symbol_take_optional(struct column *column, struct known_symbols *known)
{
	uint64_t code = column_take_up_to(column, NEW_SYMBOL + known->symbols.count);
	if (code == NO_SYMBOL)
		return NULL;
	if (code != NEW_SYMBOL)
		return known->symbols.items[code - FIRST_KNOWN_SYMBOL];
	vec_push(&known->symbols, symbol_intern(column_take_text(column)));
	return *vec_last(&known->symbols);
}

const struct symbol *symbol_take(struct column *column, struct known_symbols *known)
{
	const struct symbol *symbol = symbol_take_optional(column, known);
	column->is_overrun |= !symbol;
	return symbol ? symbol : SYMBOL("");
}
