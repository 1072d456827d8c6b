#include "client/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

bool url_is_http(const char *text)
{
	return !strncasecmp(text, "http://", 7) || !strncasecmp(text, "https://", 8);
}

struct url_parts url_split(const char *url)
{
	struct slice none = { url, 0 };
	struct url_parts parts = { .scheme = none, .credentials = none };
	const char *separator = strstr(url, "://");
	if (separator) {
		parts.scheme.length = separator - url;
		url = separator + 3;
	}

	parts.host = (struct slice){ url, strcspn(url, "/?#") };
	parts.fragment = slice_of(url + parts.host.length);
	parts.query = slice_cut(&parts.fragment, '#');
	parts.path = slice_cut(&parts.query, '?');

	const char *at = memrchr(url, '@', parts.host.length);
	if (at) {
		parts.credentials = slice_range(parts.host, 0, at - url);
		parts.host = slice_range(parts.host, at - url + 1, parts.host.length);
	}
	return parts;
}

/* Whether all after the host's colon, if it has one, is a number. */
static bool has_plain_port(struct slice host)
{
	if (slice_starts_with(host, "["))
		slice_cut(&host, ']');
	slice_cut(&host, ':');
	int64_t port;
	return !host.length || slice_to_int(host, &port);
}

/* A /, ? or # in a password that is not encoded ends the host early, and leaves an @ behind it. */
void url_append_public(struct buffer *out, const char *url)
{
	struct url_parts parts = url_split(url);
	buffer_printf(out, "%.*s://", SLICE_ARGS(parts.scheme));
	const char *at = strchr(parts.path.data, '@');
	if (at && !has_plain_port(parts.host))
		parts = url_split(at + 1);
	/* What looks like a port may also be a password's first digits. */
	if (memchr(parts.host.data, ':', parts.host.length) &&
	    memchr(parts.path.data, '@', parts.path.length))
		parts.path = slice_of("/...");
	buffer_printf(out, "%.*s%.*s", SLICE_ARGS(parts.host), SLICE_ARGS(parts.path));
}

void url_encode(struct buffer *out, struct slice text)
{
	for (size_t i = 0; i < text.length; i++) {
		unsigned char byte = text.data[i];
		if (isalnum(byte) || (byte && strchr("-._~", byte)))
			buffer_append_char(out, (char)byte);
		else
			buffer_printf(out, "%%%02X", byte);
	}
}

void url_decode(struct buffer *out, struct slice text)
{
	for (size_t i = 0; i < text.length; i++) {
		char byte = text.data[i];
		if (byte == '%' && i + 2 < text.length &&
		    isxdigit((unsigned char)text.data[i + 1]) &&
		    isxdigit((unsigned char)text.data[i + 2])) {
			char digits[] = { text.data[i + 1], text.data[i + 2], 0 };
			byte = (char)strtol(digits, NULL, 16);
			i += 2;
		}
		buffer_append_char(out, byte);
	}
}

void url_add_parameter(struct buffer *url, const char *name, const char *value)
{
	if (!value)
		return;
	buffer_printf(url, "%c%s=", strchr(buffer_slice(url).data, '?') ? '&' : '?', name);
	url_encode(url, slice_of(value));
}

static bool equals_nocase(struct slice a, struct slice b)
{
	return a.length == b.length && !strncasecmp(a.data, b.data, a.length);
}

bool url_same_origin(const char *a, const char *b)
{
	struct url_parts first = url_split(a);
	struct url_parts second = url_split(b);
	return equals_nocase(first.scheme, second.scheme) && equals_nocase(first.host, second.host);
}

bool url_is_loopback(const char *url)
{
	struct slice rest = url_split(url).host;
	if (slice_starts_with(rest, "[::1]"))
		return true;
	struct slice host = slice_cut(&rest, ':');
	if (slice_is_nocase(host, "localhost"))
		return true;

	char text[INET_ADDRSTRLEN + 1];
	snprintf(text, sizeof(text), "%.*s", SLICE_ARGS(host));
	struct in_addr address;
	return inet_pton(AF_INET, text, &address) == 1 &&
	       ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}
