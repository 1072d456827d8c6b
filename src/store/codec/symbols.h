/* Names within a block. Each is spelled out where it is first used, and numbered from then on: 0
 * is NULL, 1 a new name, and n the name that was new (n - 1)th. Zeroed tables are ready. */
#pragma once

#include "base/map.h"
#include "base/symbol.h"
#include "base/vec.h"
#include "store/codec/columns.h"

struct known_symbols {
	VEC(const struct symbol *) symbols;
};

void symbol_put(struct buffer *column, struct map *numbers, const struct symbol *symbol);
const struct symbol *symbol_take_optional(struct column *column, struct known_symbols *known);
/* Never NULL: that marks the column as overrun. */
const struct symbol *symbol_take(struct column *column, struct known_symbols *known);
