#include "node/call_span.h"

#include "trace/privacy.h"
#include "wire/flows.h"

bool is_name_of_call(const struct symbol *name)
{
	return slice_starts_with(symbol_slice(name), WIRE_CALL_PREFIX);
}

void call_name_after_service(struct span *call, const struct symbol *service, struct arena *arena)
{
	struct slice name = symbol_slice(call->name);
	struct attribute *address = ARENA_NEW(arena, struct attribute, 1);
	*address = attribute_string(arena, SYMBOL("server.address"),
	                            slice_range(name, strlen(WIRE_CALL_PREFIX), name.length));
	call->attributes = (struct attributes){ address, !privacy_hides(address->key->text) };
	call->name = symbol_of(arena_printf(arena, WIRE_CALL_PREFIX "%s", service->text));
}
