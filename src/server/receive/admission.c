#include "server/receive/admission.h"

#include "base/text.h"
#include "trace/naming.h"

/* Real parts are longer on the wire. Empty ones would take 25 times their size in memory. */
#define BODY_BYTES_PER_PART 4
#define FREE_PARTS 4096
#define MAX_PARTS 2000000
#define REPEATABLE_BYTES (4 << 20)

/* A stand-in carries a text that has not been admitted. Its hash is 0. */
static const struct symbol *make_stand_in(struct admission *admission, struct slice text)
{
	if (admission->gate.parts_left < 0)
		return SYMBOL(OVERFLOW_NAME);
	struct symbol *symbol =
		arena_alloc(&admission->arena, 1, sizeof(*symbol) + text.length + 1);
	symbol->length = text.length;
	if (text.length)
		memcpy(symbol->text, text.data, text.length);
	return symbol;
}

static bool is_stand_in(const struct symbol *symbol)
{
	return symbol && !symbol->hash;
}

static void note_overflow(struct admission *admission, enum quota_kind kind)
{
	if (!admission->notice.length)
		quotas_explain(admission->account, kind, &admission->notice);
}

static const struct symbol *find_interned(struct slice text)
{
	const struct symbol *symbol = symbol_with_hash(slice_hash(text));
	return symbol && slice_equals(symbol_slice(symbol), text) ? symbol : NULL;
}

/* NULL if there is no room. A key that is interned already needs none. */
static const struct symbol *admit(struct admission *admission, enum quota_kind kind,
                                  struct slice text)
{
	uint64_t key = slice_hash(text) + (uintptr_t)admission->account + kind;
	struct admitted_name *cached = &admission->cache[key % ADMISSION_CACHE_COUNT];
	if (cached->symbol && cached->key == key)
		return cached->symbol;

	const struct symbol *symbol = kind == QUOTA_KEYS ? find_interned(text) : NULL;
	if (!symbol)
		symbol = quotas_intern_name(admission->quotas, admission->account, kind, text);
	if (symbol)
		*cached = (struct admitted_name){ key, symbol };
	else
		note_overflow(admission, kind);
	return symbol;
}

static const struct symbol *take_name(struct gate *gate, enum name_use use, struct slice text)
{
	struct admission *admission = (struct admission *)gate;
	if (use == NAME_IN_RESOURCE) /* whose account is not known yet */
		return find_interned(text) ?: make_stand_in(admission, text);
	const struct symbol *symbol =
		admit(admission, use == NAME_OF_SPAN ? QUOTA_SPAN_NAMES : QUOTA_KEYS, text);
	admission->has_stand_ins |= !symbol;
	return symbol ? symbol : make_stand_in(admission, text);
}

static struct attribute container(struct admission *admission, const struct symbol *key,
                                  enum value_type type, struct attributes members)
{
	return (struct attribute){ key, type, members.count,
		                   .members = attributes_clone(&admission->arena, members).items };
}

/* Makes it (other) = [key, value]. It turns to text where that would nest too deep. */
static void move_key_into_value(struct admission *admission, struct attribute *attribute, int depth)
{
	buffer_clear(&admission->text);
	if (depth >= VALUE_MAX_DEPTH) {
		buffer_printf(&admission->text, "%s=", attribute->key->text);
		attribute_format(attribute, &admission->text);
		*attribute = attribute_string(&admission->arena, SYMBOL(OVERFLOW_NAME),
		                              buffer_slice(&admission->text));
		return;
	}
	struct attribute *pair = ARENA_NEW(&admission->arena, struct attribute, 2);
	pair[0] = attribute_string(&admission->arena, NULL, symbol_slice(attribute->key));
	pair[1] = *attribute;
	pair[1].key = NULL;
	if (attribute->type == VALUE_ARRAY || attribute->type == VALUE_MAP) {
		attribute_format(attribute, &admission->text);
		pair[1] = attribute_string(&admission->arena, NULL, buffer_slice(&admission->text));
	}
	*attribute = (struct attribute){ SYMBOL(OVERFLOW_NAME), VALUE_ARRAY, 2, .members = pair };
}

/* Replaces every stand-in among the keys. The attributes are still the request's own to change. */
static void settle_keys(struct admission *admission, struct attributes attributes, int depth)
{
	for (uint32_t i = 0; i < attributes.count; i++) {
		struct attribute *attribute = (struct attribute *)&attributes.items[i];
		const struct symbol *key = attribute->key;
		if (is_stand_in(key))
			attribute->key = admit(admission, QUOTA_KEYS, symbol_slice(key)) ?: key;
		if (is_stand_in(attribute->key))
			move_key_into_value(admission, attribute, depth);
		else if (attribute->type == VALUE_ARRAY || attribute->type == VALUE_MAP)
			settle_keys(admission,
			            (struct attributes){ attribute->members, attribute->length },
			            depth + 1);
	}
}

static const struct resource *take_resource(struct gate *gate, const struct symbol *service,
                                            struct attributes attributes)
{
	struct admission *admission = (struct admission *)gate;
	admission->service = admission->resource = (struct attribute){ 0 };
	if (!gate_takes_parts(gate, 1))
		return admission->account->bare_resource;

	struct slice name = service->length ? symbol_slice(service) : slice_of("unknown");
	admission->account = quotas_open_account(admission->quotas, name);
	if (!admission->account) {
		admission->account = quotas_overflow_account(admission->quotas);
		admission->service =
			attribute_string(&admission->arena, SYMBOL("pythia.service"), name);
		note_overflow(admission, QUOTA_SERVICES);
	}
	settle_keys(admission, attributes, 0);
	const struct resource *resource =
		quotas_intern_resource(admission->quotas, admission->account, attributes);
	if (resource)
		return resource;

	note_overflow(admission, QUOTA_RESOURCES);
	admission->resource =
		container(admission, SYMBOL("pythia.resource"), VALUE_MAP, attributes);
	admission->resource_bytes = attributes_clone_size(attributes);
	admission->is_resource_kept = false;
	return admission->account->bare_resource;
}

static void add_attribute(struct admission *admission, struct span *span, struct attribute added)
{
	uint32_t count = span->attributes.count;
	struct attribute *items = ARENA_NEW(&admission->arena, struct attribute, count + 1);
	if (count)
		memcpy(items, span->attributes.items, count * sizeof(*items));
	items[count] = added;
	span->attributes = (struct attributes){ items, count + 1 };
}

static void move_name_into_value(struct admission *admission, struct span *span,
                                 const struct symbol *key, const struct symbol *name)
{
	add_attribute(admission, span,
	              attribute_string(&admission->arena, key, symbol_slice(name)));
}

/* What a request says once for many spans must not grow without bound by being kept in each. */
static bool may_repeat(struct admission *admission, size_t bytes)
{
	admission->repeatable_bytes -= (int64_t)bytes;
	return admission->repeatable_bytes >= 0;
}

static void settle_scope(struct admission *admission, struct span *span, const struct symbol *key,
                         const struct symbol **name)
{
	if (!is_stand_in(*name))
		return;
	if (may_repeat(admission, (*name)->length))
		move_name_into_value(admission, span, key, *name);
	*name = SYMBOL(OVERFLOW_NAME);
}

static void settle_extras(struct admission *admission, struct span *span)
{
	struct span_extras *extras = (struct span_extras *)span->extras;
	for (uint32_t i = 0; i < extras->event_count; i++)
		settle_keys(admission, extras->events[i].attributes, 0);
	for (uint32_t i = 0; i < extras->link_count; i++)
		settle_keys(admission, extras->links[i].attributes, 0);
	settle_scope(admission, span, SYMBOL("otel.scope.name"), &extras->scope_name);
	settle_scope(admission, span, SYMBOL("otel.scope.version"), &extras->scope_version);
}

/* A flood of names is mostly one of ids, and without them the spans can still be grouped. */
static void settle_name(struct admission *admission, struct span *span)
{
	move_name_into_value(admission, span, SYMBOL("pythia.name"), span->name);
	buffer_clear(&admission->text);
	naming_append_template(&admission->text, symbol_slice(span->name));
	span->name = admit(admission, QUOTA_TEMPLATES, buffer_slice(&admission->text))
	                     ?: SYMBOL(OVERFLOW_NAME);
}

static void keep_resource(struct admission *admission, struct span *span)
{
	if (!admission->is_resource_kept || may_repeat(admission, admission->resource_bytes))
		add_attribute(admission, span, admission->resource);
	admission->is_resource_kept = true;
}

static const char *take_span(struct gate *gate, struct span *span)
{
	struct admission *admission = (struct admission *)gate;
	if (!span->id)
		return "has no id";
	if (admission->has_stand_ins)
		settle_keys(admission, span->attributes, 0);
	if (admission->has_stand_ins && span->extras)
		settle_extras(admission, span);
	if (is_stand_in(span->name))
		settle_name(admission, span);
	if (admission->service.key && may_repeat(admission, admission->service.length))
		add_attribute(admission, span, admission->service);
	if (admission->resource.key)
		keep_resource(admission, span);
	return NULL;
}

void admission_init(struct admission *admission, struct quotas *quotas, size_t body_bytes)
{
	size_t parts = MIN(FREE_PARTS + body_bytes / BODY_BYTES_PER_PART, MAX_PARTS);
	*admission = (struct admission){
		.gate = { take_name, take_resource, take_span, (int64_t)parts },
		.quotas = quotas,
		.account = quotas_overflow_account(quotas),
		.repeatable_bytes = REPEATABLE_BYTES,
	};
	symbol_of("service.name"); /* so that the reader can find it by its address */
}

void admission_free(struct admission *admission)
{
	buffer_free(&admission->notice);
	buffer_free(&admission->text);
	arena_free(&admission->arena);
}
