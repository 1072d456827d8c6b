#include "trace/naming.h"

#include <ctype.h>

#define LONG_NUMBER_DIGITS 5
#define PORT_DIGITS_MAX 5
#define HEX_ID_DIGITS 12
#define TOKEN_ID_LENGTH 20

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '-';
}

/* A short number is an id in a path, as in /users/42, but elsewhere a name, as in "stage 2". */
static bool is_id(struct slice word, bool in_path)
{
	size_t digits = 0;
	size_t hex_digits = 0;
	size_t dashes = 0;
	for (size_t i = 0; i < word.length; i++) {
		digits += isdigit((unsigned char)word.data[i]) != 0;
		hex_digits += isxdigit((unsigned char)word.data[i]) != 0;
		dashes += word.data[i] == '-';
	}
	if (!digits)
		return false;
	if (digits + dashes == word.length)
		return in_path || digits >= LONG_NUMBER_DIGITS;
	if (hex_digits + dashes == word.length && hex_digits >= HEX_ID_DIGITS)
		return true;
	return in_path && digits >= LONG_NUMBER_DIGITS &&
	       (!dashes || word.length >= TOKEN_ID_LENGTH);
}

/* A question mark is also SQL's placeholder, so it only starts a query straight after a path. */
static struct slice without_query(struct slice name)
{
	bool in_path = false;
	for (size_t i = 0; i < name.length; i++) {
		if (name.data[i] == '?' && in_path)
			return slice_range(name, 0, i);
		in_path = name.data[i] == '/' || (in_path && name.data[i] != ' ');
	}
	return name;
}

/* The number after an address, as in 10.0.0.7:50051 or [::1]:27017, or that of "GET port 50051". */
static bool is_port(struct slice name, size_t start, size_t end)
{
	struct slice before = slice_range(name, 0, start);
	if (slice_is(before, "port ") || slice_ends_with(before, " port "))
		return end - start <= PORT_DIGITS_MAX;
	if (start < 2 || name.data[start - 1] != ':' || end - start > PORT_DIGITS_MAX)
		return false;
	size_t host = start - 1;
	while (host && isdigit((unsigned char)name.data[host - 1]))
		host--;
	return host && name.data[host - 1] == (host == start - 1 ? ']' : '.');
}

void naming_append_template(struct buffer *out, struct slice name)
{
	name = without_query(name);
	for (size_t start = 0, end = 0; start < name.length; start = end) {
		while (end < name.length && is_word_byte(name.data[end]))
			end++;
		end = MAX(end, start + 1);
		struct slice word = slice_range(name, start, end);
		bool in_path = start > 0 && name.data[start - 1] == '/';
		buffer_append(out, is_id(word, in_path) && !is_port(name, start, end)
		                           ? slice_of("{id}")
		                           : word);
	}
}

const struct symbol *naming_template(struct naming *naming, const struct symbol *name)
{
	uint32_t index = map_get_or_add(&naming->by_name, name->hash, 0, naming->templates.count);
	if (index >= naming->templates.count) {
		struct buffer text = { 0 };
		naming_append_template(&text, symbol_slice(name));
		vec_push(&naming->templates,
		         text.length ? symbol_intern(buffer_slice(&text)) : SYMBOL("(unnamed)"));
		buffer_free(&text);
	}
	return naming->templates.items[index];
}

static struct slice text_of(const struct span *span, const struct symbol *key)
{
	return attribute_slice(attributes_find(span->attributes, key));
}

static const struct symbol *method_key(const struct span *span)
{
	const struct symbol *key = SYMBOL("http.request.method");
	return text_of(span, key).length ? key : SYMBOL("http.method");
}

static bool is_specific_route(struct slice route)
{
	return route.length && !slice_is(route, "/*") && !slice_is(route, "/**");
}

struct slice naming_path_of_url(struct slice url)
{
	/* These go first, as a query or a fragment may hold a URL of its own. */
	struct slice before_fragment = slice_cut(&url, '#');
	url = slice_cut(&before_fragment, '?');
	if (slice_starts_with(url, "/"))
		return url;

	const char *scheme_end = memmem(url.data, url.length, "://", 3);
	size_t start = scheme_end ? (size_t)(scheme_end - url.data) + 3 : 0;
	while (start < url.length && url.data[start] != '/')
		start++;
	if (scheme_end && start == url.length)
		return slice_of("/");
	return slice_range(url, start, url.length);
}

static struct slice route_in(const struct span *span, const struct symbol *key)
{
	return key == SYMBOL("http.route") ? text_of(span, key)
	                                   : naming_path_of_url(text_of(span, key));
}

/* Where a route may be, the best first. */
#define ROUTE_KEYS                                                                                 \
	SYMBOL("http.route"), SYMBOL("url.path"), SYMBOL("http.target"), SYMBOL("http.path"),      \
		SYMBOL("url.full"), SYMBOL("http.url")

bool naming_reads_key(const struct symbol *key)
{
	const struct symbol *keys[] = { ROUTE_KEYS, SYMBOL("http.request.method"),
		                        SYMBOL("http.method") };
	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		if (key == keys[i])
			return true;
	}
	return false;
}

static const struct symbol *route_key(const struct span *span)
{
	const struct symbol *keys[] = { ROUTE_KEYS };
	size_t i = 0;
	while (i + 1 < ARRAY_LEN(keys) && !is_specific_route(route_in(span, keys[i])))
		i++;
	return keys[i];
}

/* Empty if the span is not about an HTTP request. */
static struct slice route_of(const struct span *span)
{
	return route_in(span, route_key(span));
}

static bool has_vague_name(const struct span *span)
{
	static const char *const vague[] = {
		"", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "HTTP", "wsgi",
	};
	struct slice name = symbol_slice(span->name);
	if (slice_starts_with(name, "HTTP "))
		name = slice_range(name, strlen("HTTP "), name.length);
	for (size_t i = 0; i < ARRAY_LEN(vague); i++) {
		if (slice_is_nocase(name, vague[i]))
			return true;
	}
	struct slice first_word = slice_cut(&name, ' ');
	return !is_specific_route(name.length ? name : first_word);
}

static bool is_typed_by_route(const struct span *span)
{
	if (has_vague_name(span))
		return route_of(span).length > 0;
	/* Some frameworks give every request one name, and the route only as an attribute. */
	return !strchr(span->name->text, '/') &&
	       is_specific_route(text_of(span, SYMBOL("http.route")));
}

static uint32_t longest_child(const struct trace *trace, uint32_t parent)
{
	uint32_t longest = parent + 1;
	span_for_each_child(child, trace, parent) {
		if (span_duration_ns(&trace->spans[child]) >
		    span_duration_ns(&trace->spans[longest]))
			longest = child;
	}
	return longest;
}

const struct span *naming_type_span(const struct trace *trace)
{
	const struct span *root = trace->spans;
	if ((root->flags & SPAN_SYNTHETIC) && root->descendants)
		root = &trace->spans[longest_child(trace, 0)];
	if (!has_vague_name(root) || is_typed_by_route(root))
		return root;

	for (const struct span *span = root + 1; span <= root + root->descendants; span++) {
		bool names_route = strchr(span->name->text, '/') && !has_vague_name(span);
		if (span->kind != SPAN_KIND_CLIENT && (names_route || is_typed_by_route(span)))
			return span;
	}
	return root;
}

bool naming_type_needs(const struct span *type_span, const struct symbol *key)
{
	return is_typed_by_route(type_span) &&
	       (key == route_key(type_span) || key == method_key(type_span));
}

void naming_write_request_type(struct naming *naming, const struct trace *trace, struct buffer *out)
{
	const struct span *span = naming_type_span(trace);
	buffer_append(out, symbol_slice(trace->spans[0].resource->service));
	buffer_append_char(out, ' ');
	if (is_typed_by_route(span)) {
		struct slice method = text_of(span, method_key(span));
		if (method.length)
			buffer_printf(out, "%.*s ", SLICE_ARGS(method));
		naming_append_template(out, route_of(span));
	} else {
		buffer_append(out, symbol_slice(naming_operation(naming, span)));
	}
}

const struct symbol *naming_request_type(struct naming *naming, const struct trace *trace)
{
	struct buffer text = { 0 };
	naming_write_request_type(naming, trace, &text);
	const struct symbol *type = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return type;
}

void naming_free(struct naming *naming)
{
	map_free(&naming->by_name);
	vec_free(&naming->templates);
}

bool naming_is_housekeeping(const struct symbol *type)
{
	static const char *const endings[] = {
		"/health", "/healthz", "/healthcheck", "/ready", "/readyz",  "/readiness",
		"/live",   "/livez",   "/liveness",    "/ping",  "/metrics", "Health/Check",
	};
	for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
		if (slice_ends_with(symbol_slice(type), endings[i]))
			return true;
	}
	return false;
}
