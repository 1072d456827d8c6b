#include "trace/attribute.h"

#include <inttypes.h>
#include <math.h>

#include "base/map.h"
#include "base/text.h"

struct attribute attribute_borrowed(const struct symbol *key, struct slice text)
{
	return (struct attribute){ key, VALUE_STRING, text.length, .text = text.data };
}

static struct attribute copy_string(struct arena *arena, const struct symbol *key,
                                    struct slice valid)
{
	return attribute_borrowed(key, (struct slice){ arena_string(arena, valid), valid.length });
}

struct attribute attribute_string(struct arena *arena, const struct symbol *key, struct slice text)
{
	if (utf8_is_valid(text))
		return copy_string(arena, key, text);

	struct buffer repaired = { 0 };
	utf8_repair(&repaired, text);
	struct attribute attribute = copy_string(arena, key, buffer_slice(&repaired));
	buffer_free(&repaired);
	return attribute;
}

struct attribute attribute_int(const struct symbol *key, int64_t value)
{
	return (struct attribute){ .key = key, .type = VALUE_INT, .integer = value };
}

struct attribute attribute_double(const struct symbol *key, double value)
{
	return (struct attribute){ .key = key, .type = VALUE_DOUBLE, .real = value };
}

struct attribute attribute_bool(const struct symbol *key, bool value)
{
	return (struct attribute){ .key = key, .type = VALUE_BOOL, .boolean = value };
}

static struct slice bytes_of(const struct attribute *attribute)
{
	return (struct slice){ attribute->text, attribute->length };
}

static struct attributes members_of(const struct attribute *attribute)
{
	return (struct attributes){ attribute->members, attribute->length };
}

struct slice attribute_slice(const struct attribute *attribute)
{
	return attribute && attribute->type == VALUE_STRING ? bytes_of(attribute) : slice_of("");
}

bool attribute_to_number(const struct attribute *attribute, double *out)
{
	if (!attribute)
		return false;
	if (attribute->type == VALUE_INT)
		*out = (double)attribute->integer;
	else if (attribute->type == VALUE_DOUBLE)
		*out = attribute->real;
	else if (!slice_to_double(attribute_slice(attribute), out))
		return false;
	return isfinite(*out);
}

static void format_members(const struct attribute *attribute, struct buffer *out)
{
	buffer_append_char(out, attribute->type == VALUE_MAP ? '{' : '[');
	for (uint32_t i = 0; i < attribute->length; i++) {
		const struct attribute *member = &attribute->members[i];
		if (i)
			buffer_append(out, slice_of(", "));
		if (member->key)
			buffer_printf(out, "%s: ", member->key->text);
		attribute_format(member, out);
	}
	buffer_append_char(out, attribute->type == VALUE_MAP ? '}' : ']');
}

void attribute_format(const struct attribute *attribute, struct buffer *out)
{
	switch (attribute->type) {
	case VALUE_EMPTY:
		break;
	case VALUE_STRING:
		buffer_append(out, bytes_of(attribute));
		break;
	case VALUE_BOOL:
		buffer_append(out, slice_of(attribute->boolean ? "true" : "false"));
		break;
	case VALUE_INT:
		buffer_printf(out, "%" PRId64, attribute->integer);
		break;
	case VALUE_DOUBLE:
		buffer_printf(out, "%.15g", attribute->real);
		break;
	case VALUE_BYTES:
		for (uint32_t i = 0; i < attribute->length; i++)
			buffer_printf(out, "%02x", (unsigned char)attribute->text[i]);
		break;
	case VALUE_ARRAY:
	case VALUE_MAP:
		format_members(attribute, out);
		break;
	}
}

uint64_t attribute_hash(const struct attribute *attribute)
{
	switch (attribute->type) {
	case VALUE_STRING:
	case VALUE_BYTES:
		return slice_hash(bytes_of(attribute));
	case VALUE_BOOL:
		return hash_pair(VALUE_BOOL, attribute->boolean);
	case VALUE_INT:
	case VALUE_DOUBLE:
		return hash_pair(attribute->type, attribute->integer);
	case VALUE_ARRAY:
	case VALUE_MAP:
		return attributes_hash(members_of(attribute));
	default:
		return 0;
	}
}

uint64_t attributes_hash(struct attributes attributes)
{
	uint64_t hash = attributes.count;
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *attribute = &attributes.items[i];
		if (attribute->key)
			hash = hash_pair(hash, attribute->key->hash);
		hash = hash_pair(hash, attribute_hash(attribute));
	}
	return hash;
}

const struct attribute *attributes_find(struct attributes attributes, const struct symbol *key)
{
	for (uint32_t i = 0; i < attributes.count; i++) {
		if (attributes.items[i].key == key)
			return &attributes.items[i];
	}
	return NULL;
}

struct attributes attributes_clone(struct arena *arena, struct attributes attributes)
{
	if (!attributes.count)
		return (struct attributes){ 0 };

	struct attribute *items =
		arena_duplicate(arena, attributes.items, attributes.count, sizeof(*items));
	for (struct attribute *item = items; item < items + attributes.count; item++) {
		if (item->type == VALUE_STRING || item->type == VALUE_BYTES)
			item->text = arena_string(arena, bytes_of(item));
		else if (item->type == VALUE_ARRAY || item->type == VALUE_MAP)
			item->members = attributes_clone(arena, members_of(item)).items;
	}
	return (struct attributes){ items, attributes.count };
}

size_t attributes_clone_size(struct attributes attributes)
{
	size_t size = attributes.count * sizeof(*attributes.items);
	for (uint32_t i = 0; i < attributes.count; i++) {
		const struct attribute *item = &attributes.items[i];
		if (item->type == VALUE_STRING || item->type == VALUE_BYTES)
			size += arena_footprint(item->length + 1);
		else if (item->type == VALUE_ARRAY || item->type == VALUE_MAP)
			size += attributes_clone_size(members_of(item));
	}
	return size;
}
