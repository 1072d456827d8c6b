#include "formats/ctf/library/event.h"

#include "trace/privacy.h"

static const bt_field *member(const bt_field *structure, const char *name)
{
	return structure ? bt_field_structure_borrow_member_field_by_name_const(structure, name)
	                 : NULL;
}

static bool is_a(const bt_field *field, bt_field_class_type type)
{
	return field && bt_field_class_type_is(bt_field_get_class_type(field), type);
}

static int64_t to_int(const bt_field *field, int64_t otherwise)
{
	if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return bt_field_integer_signed_get_value(field);
	if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return (int64_t)bt_field_integer_unsigned_get_value(field);
	return otherwise;
}

static struct slice to_text(const bt_field *field)
{
	/* The library leaves an empty string's old bytes in place. */
	if (!is_a(field, BT_FIELD_CLASS_TYPE_STRING) || !bt_field_string_get_length(field))
		return slice_of("");
	return slice_of(bt_field_string_get_value(field));
}

bool field_exists(const bt_field *structure, const char *name)
{
	return member(structure, name);
}

int64_t field_int(const bt_field *structure, const char *name, int64_t otherwise)
{
	return to_int(member(structure, name), otherwise);
}

struct slice field_text(const bt_field *structure, const char *name)
{
	return to_text(member(structure, name));
}

const struct symbol *field_symbol(const bt_field *structure, const char *name)
{
	struct slice text = field_text(structure, name);
	return text.length ? symbol_intern(text) : NULL;
}

size_t field_length(const bt_field *structure, const char *name)
{
	const bt_field *array = member(structure, name);
	return is_a(array, BT_FIELD_CLASS_TYPE_ARRAY) ? bt_field_array_get_length(array) : 0;
}

int64_t field_element(const bt_field *structure, const char *name, size_t index)
{
	const bt_field *array = member(structure, name);
	return to_int(bt_field_array_borrow_element_field_by_index_const(array, index), 0);
}

/* What is shown in hexadecimal is an address or a mask: a name for something, not an amount. */
static struct attribute integer_attribute(const bt_field *field, struct arena *arena)
{
	int64_t value = to_int(field, 0);
	if (bt_field_class_integer_get_preferred_display_base(bt_field_borrow_class_const(field)) !=
	    BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL)
		return attribute_int(NULL, value);
	const char *text = arena_printf(arena, "0x%llx", (unsigned long long)value);
	return attribute_borrowed(NULL, slice_of(text));
}

static struct attribute to_attribute(const bt_field *field, struct arena *arena)
{
	if (is_a(field, BT_FIELD_CLASS_TYPE_INTEGER))
		return integer_attribute(field, arena);
	if (is_a(field, BT_FIELD_CLASS_TYPE_STRING))
		return attribute_string(arena, NULL, to_text(field));
	if (is_a(field, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL))
		return attribute_double(NULL, bt_field_real_single_precision_get_value(field));
	if (is_a(field, BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL))
		return attribute_double(NULL, bt_field_real_double_precision_get_value(field));
	return (struct attribute){ .type = VALUE_EMPTY };
}

void fields_to_attributes(const bt_field *structure, const char *prefix, attribute_list *out,
                          struct arena *arena)
{
	if (!structure)
		return;
	const bt_field_class *class = bt_field_borrow_class_const(structure);
	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		const char *name = bt_field_class_structure_member_get_name(
			bt_field_class_structure_borrow_member_by_index_const(class, i));
		struct attribute attribute = to_attribute(member(structure, name), arena);
		if (attribute.type == VALUE_EMPTY || name[0] == '_') /* the length of another */
			continue;

		attribute.key = symbol_of(name);
		const struct attribute *taken = attributes_find(
			(struct attributes){ out->items, out->count }, attribute.key);
		if (taken && attribute_hash(taken) == attribute_hash(&attribute))
			continue;
		if (taken && !privacy_redacts(name)) /* else it must be dropped by that name */
			attribute.key = symbol_of(arena_printf(arena, "%s%s", prefix, name));
		vec_push(out, attribute);
	}
}

const struct symbol *environment_text(const bt_trace *trace, const char *name)
{
	const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
	return value && bt_value_is_string(value) ? symbol_of(bt_value_string_get(value)) : NULL;
}

int64_t environment_int(const bt_trace *trace, const char *name)
{
	const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
	return value && bt_value_is_signed_integer(value) ? bt_value_integer_signed_get(value) : 0;
}
