#include "trace/screen_name.h"

#include "trace/naming.h"
#include "trace/privacy.h"
#include "trace/screen_text.h"

#define VALUE_MIN_BYTES 3 /* a shorter one is in a name by chance */
#define VOUCHED_MAX_BYTES 4096

/* OpenTelemetry's conventions build names from these, which come from the code and not from its
 * users. */
static bool is_for_naming(const struct symbol *key)
{
	static const char *const starts[] = {
		"http.route",
		"http.method",
		"http.request.method",
		"url.template",
		"rpc.",
		"grpc.",
		"code.",
		"graphql.operation.",
		"db.operation",
		"db.system",
		"db.name",
		"db.collection.name",
		"db.sql.table",
		"db.query.summary",
		"messaging.operation",
		"messaging.system",
		"messaging.destination",
		"component",
	};
	for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
		if (slice_starts_with(symbol_slice(key), starts[i]))
			return !privacy_redacts(key->text);
	}
	return false;
}

static bool holds(struct slice text, struct slice part)
{
	return memmem(text.data, text.length, part.data, part.length);
}

/* The texts that may be in the name, even if a hidden attribute has them too. */
static void gather_vouched(struct buffer *out, const struct span *span)
{
	if (span->resource)
		buffer_printf(out, "%s\n", span->resource->service->text);
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		struct slice text = attribute_slice(&span->attributes.items[i]);
		if (out->length + text.length < VOUCHED_MAX_BYTES &&
		    is_for_naming(span->attributes.items[i].key))
			buffer_printf(out, "%.*s\n", SLICE_ARGS(text));
	}
}

struct editing {
	struct buffer *name;
	struct buffer vouched, edited, value;
};

static void keep_edit(struct editing *editing)
{
	buffer_clear(editing->name);
	buffer_append(editing->name, buffer_slice(&editing->edited));
	buffer_clear(&editing->edited);
}

static void cut_value(struct editing *editing, struct slice value)
{
	struct slice name = buffer_slice(editing->name);
	if (value.length >= VALUE_MIN_BYTES && holds(name, value) &&
	    !holds(buffer_slice(&editing->vouched), value)) {
		screen_occurrences(&editing->edited, name, value);
		keep_edit(editing);
	}
}

/* A name that is the start of the statement keeps its first word. */
static void cut_statement(struct editing *editing, struct slice statement)
{
	struct slice rest = buffer_slice(editing->name);
	struct slice start = slice_range(rest, 0, rest.length - 3 * slice_ends_with(rest, "..."));
	struct slice verb = slice_cut(&rest, ' ');
	if (rest.length && holds(statement, start)) {
		buffer_printf(&editing->edited, "%.*s " PRIVACY_PLACEHOLDER, SLICE_ARGS(verb));
		keep_edit(editing);
	} else if (memchr(statement.data, ' ', statement.length)) {
		cut_value(editing, statement);
	}
}

static void cut_attribute(struct editing *editing, const struct attribute *attribute)
{
	const struct symbol *key = attribute->key;
	buffer_clear(&editing->value);
	if (attribute->type == VALUE_STRING || attribute->type == VALUE_INT)
		attribute_format(attribute, &editing->value);
	struct slice value = buffer_slice(&editing->value);

	if (key == SYMBOL("db.statement") || key == SYMBOL("db.query.text")) {
		cut_statement(editing, value);
	} else if (naming_reads_key(key)) {
		cut_value(editing, value);
		cut_value(editing, naming_path_of_url(value));
	} else if (privacy_redacts(key->text) ||
	           !slice_equals(value, buffer_slice(editing->name))) {
		cut_value(editing, value); /* else the attribute only repeats the name */
	}
}

bool screen_name(struct buffer *out, const struct span *span)
{
	struct editing editing = { .name = out };
	buffer_append(out, symbol_slice(span->name));
	gather_vouched(&editing.vouched, span);
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		const struct attribute *attribute = &span->attributes.items[i];
		if (privacy_hides(attribute->key->text) && !is_for_naming(attribute->key))
			cut_attribute(&editing, attribute);
	}
	if (screen_labelled_values(&editing.edited, buffer_slice(out)))
		keep_edit(&editing);
	if (privacy_hides_all()) {
		naming_append_template(&editing.edited, buffer_slice(out));
		keep_edit(&editing);
	}
	buffer_free(&editing.vouched);
	buffer_free(&editing.edited);
	buffer_free(&editing.value);
	return !slice_equals(buffer_slice(out), symbol_slice(span->name));
}
