#include "runtime/weave/bindings.h"

#include "runtime/names.h"

struct datum name_datum(uint32_t name)
{
	const struct wire_name *entry = wire_name_at(process.region, name);
	if (!entry)
		return (struct datum){ 0 };
	uint32_t length = wire_load(&entry->length);
	return datum_text(entry->text, length < WIRE_NAME_MAX ? length : WIRE_NAME_MAX);
}

static uint8_t attribute_named(const struct bindings *bindings, const char *name, size_t size)
{
	for (uint32_t i = 0; i < bindings->attribute_count; i++) {
		if (strncmp(bindings->attribute_names[i], name, size) == 0 &&
		    strnlen(bindings->attribute_names[i], size) < size)
			return i;
	}
	return ATTRIBUTE_NONE;
}

/* A saved trace has these as attributes of the process, and a query means the same on both. */
static enum field_kind kind_of_attribute(const char *name)
{
	if (strcmp(name, "host.name") == 0)
		return FIELD_HOST;
	if (strcmp(name, "process.pid") == 0)
		return FIELD_PID;
	return strcmp(name, "process.executable.name") == 0 ? FIELD_PROC_NAME : FIELD_ATTRIBUTE;
}

/* ATTRIBUTE_NONE if there is no room for another. */
static uint8_t source_of(struct bindings *bindings, const struct advice *advice, uint32_t field)
{
	enum field_kind kind = advice->fields[field].kind;
	if (kind != FIELD_ATTRIBUTE)
		return SOURCE_BUILTIN + kind;
	const char *name = advice->names + advice->fields[field].name;
	if (kind_of_attribute(name) != FIELD_ATTRIBUTE)
		return SOURCE_BUILTIN + kind_of_attribute(name);

	uint8_t known = attribute_named(bindings, name, ADVICE_NAMES_BYTES);
	if (known != ATTRIBUTE_NONE || bindings->attribute_count == WIRE_ATTRIBUTES_MAX)
		return known;
	bindings->attribute_names[bindings->attribute_count] = name;
	return bindings->attribute_count++;
}

static bool add_advice(struct bindings *bindings, uint32_t index)
{
	const struct advice *advice = &bindings->set->items[index];
	struct advice_needs *needs = &bindings->needs[index];
	uint64_t bit = UINT64_C(1) << index;
	bindings->packing |= advice->packs ? bit : 0;
	bindings->unpacking |= advice->unpacks ? bit : 0;
	bindings->timed |= advice->needs_time ? bit : 0;
	needs->attributes = 0;
	for (uint32_t field = 0; field < advice->field_count; field++) {
		uint8_t source = needs->sources[field] = source_of(bindings, advice, field);
		if (source == ATTRIBUTE_NONE)
			return false;
		if (source < SOURCE_BUILTIN)
			needs->attributes |= UINT64_C(1) << source;
		bindings->ending |= source == SOURCE_BUILTIN + FIELD_DURATION ? bit : 0;
		bindings->timed |= source == SOURCE_BUILTIN + FIELD_TIMESTAMP ? bit : 0;
	}
	bindings->timed |= bindings->ending;
	return true;
}

bool bindings_reset(struct bindings *bindings, const struct advice_set *set)
{
	if (bindings->set) { /* else their pages are still untouched */
		memset(bindings->points, 0, sizeof(bindings->points));
		memset(bindings->functions, 0, sizeof(bindings->functions));
	}
	bindings->set = set;
	bindings->packing = bindings->unpacking = bindings->timed = bindings->ending = 0;
	bindings->attribute_count = 0;
	for (uint32_t i = 0; i < set->count; i++) {
		if (!add_advice(bindings, i))
			return false;
	}
	return true;
}

static void bind_advice(const struct bindings *bindings, struct point_binding *binding,
                        uint64_t advice)
{
	binding->advice = binding->attributes = 0;
	for (uint32_t i = 0; i < bindings->set->count; i++) {
		if (!(advice >> i & 1))
			continue;
		binding->advice |= UINT64_C(1) << i;
		binding->attributes |= bindings->needs[i].attributes;
	}
}

void bindings_bind_point(struct bindings *bindings, uint16_t point)
{
	const struct wire_service *service = &process.region->services[wire_load(&process.service)];
	struct point_binding *binding = &bindings->points[point % POINT_BINDINGS];
	binding->key = point + 1U;
	binding->name = name_datum(wire_load(&service->places[point].name));

	char name[WIRE_NAME_MAX + 1] = "";
	if (binding->name.length)
		memcpy(name, binding->name.text, binding->name.length);
	binding->attribute = attribute_named(bindings, name, sizeof(name));
	bind_advice(bindings, binding, wire_advice_for(bindings->set, name));
}

static struct register_binding bind_register(const struct bindings *bindings,
                                             const struct wire_parameter *parameter,
                                             enum wire_value value)
{
	if (wire_load(&parameter->is_hidden))
		return (struct register_binding){ .attributes = { ATTRIBUTE_NONE,
			                                          ATTRIBUTE_NONE } };
	char position[] = { 'a', 'r', 'g', (char)('0' + value), '\0' };
	const char *alias = value == WIRE_VALUE_RESULT ? "return" : position;
	uint8_t bytes = wire_load(&parameter->bytes);
	return (struct register_binding){
		.attributes = { attribute_named(bindings, parameter->name, sizeof(parameter->name)),
		                attribute_named(bindings, alias, strlen(alias) + 1) },
		.unused_bits = bytes && bytes < 8 ? 64 - 8 * bytes : 0,
		.is_signed = parameter->is_signed,
	};
}

/* A span is often named after the function that it is in, and a query then means the span. */
static bool is_name_of_span(const struct wire_service *service, struct datum name)
{
	char text[WIRE_NAME_MAX + 1] = "";
	memcpy(text, name.text, name.length);
	const struct wire_name *entry =
		wire_name_at(process.region, names_intern(process.region, text));
	uint16_t point = entry ? wire_load(&entry->points[false]) : 0;
	return point && wire_load(&service->places[point].location);
}

__attribute__((noinline)) const struct function_binding *
bindings_function(struct bindings *bindings, uint16_t function)
{
	struct function_binding *binding = &bindings->functions[function % FUNCTION_BINDINGS];
	const struct wire_service *service = &process.region->services[wire_load(&process.service)];
	uint32_t revision = wire_load(&service->revision);
	if (LIKELY(binding->point.key == function + 1U && binding->service_revision == revision))
		return binding;

	const struct wire_advised_function *shared =
		&process.region->queries.functions[function % WIRE_ADVISED_FUNCTIONS];
	binding->point.key = function + 1U;
	binding->point.name = datum_text(shared->name, strnlen(shared->name, sizeof(shared->name)));
	binding->service_revision = revision;
	bind_advice(bindings, &binding->point,
	            is_name_of_span(service, binding->point.name) ? 0 : wire_load(&shared->advice));
	for (enum wire_value value = 0; value <= WIRE_VALUE_RESULT; value++)
		binding->values[value] = bind_register(bindings, &shared->values[value], value);
	return binding;
}
