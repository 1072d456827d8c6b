#include "store/clickhouse/location.h"

#include <stdio.h>

#include "client/url.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define HOST_CHARACTERS WORD_CHARACTERS ".-:[]"

static const char *decode(struct location *location, struct slice text)
{
	struct buffer plain = { 0 };
	url_decode(&plain, text);
	const char *copy = arena_string(&location->arena, buffer_slice(&plain));
	buffer_free(&plain);
	return copy;
}

static bool is_made_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static int parse_hosts(struct location *location, struct slice list, int default_port,
                       struct error *err)
{
	do {
		const char *host = arena_string(&location->arena, slice_cut(&list, ','));
		if (!is_made_of(host, HOST_CHARACTERS))
			return error_set(err, -EINVAL, "shard %zu is not HOST or HOST:PORT",
			                 location->hosts.count + 1);
		const char *colon = strrchr(host, ':');
		if (!colon || strchr(colon, ']'))
			host = arena_printf(&location->arena, "%s:%d", host, default_port);
		else if (!is_made_of(colon + 1, "0123456789"))
			return error_set(err, -EINVAL, "the port of shard %zu is no number",
			                 location->hosts.count + 1);
		vec_push(&location->hosts, host);
	} while (list.length);
	return 0;
}

static int read_password(struct location *location, const char *path, const char **out,
                         struct error *err)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return error_from_errno(err, "%s", path);
	char line[1024];
	if (fgets(line, sizeof(line), file))
		*out = arena_string(&location->arena, slice_trim(slice_of(line)));
	fclose(file);
	return 0;
}

static int parse_parameters(struct location *location, struct slice query, const char **password,
                            struct error *err)
{
	int rc = 0;
	while (query.length && !rc) {
		struct slice value = slice_cut(&query, '&');
		struct slice name = slice_cut(&value, '=');
		if (slice_is(name, "password_file"))
			rc = read_password(location, decode(location, value), password, err);
		else if (slice_is(name, "ca_file"))
			location->ca_file = decode(location, value);
		else
			rc = error_set(err, -EINVAL,
			               "the only parameters are password_file and ca_file");
	}
	return rc;
}

static void add_header(struct location *location, const char *name, const char *value)
{
	location->headers[location->header_count++] =
		arena_printf(&location->arena, "%s: %s", name, value);
}

static int parse_parts(struct location *out, struct url_parts parts, struct error *err)
{
	if (memchr(parts.path.data, '@', parts.path.length) || parts.fragment.length)
		return error_set(err, -EINVAL,
		                 "write /, ? and # in a password as %%2F, %%3F and %%23");
	out->database = parts.path.length > 1
	                        ? decode(out, slice_range(parts.path, 1, parts.path.length))
	                        : "pythia";
	if (!is_made_of(out->database, WORD_CHARACTERS))
		return error_set(err, -EINVAL,
		                 "a database's name has only letters, digits and underscores");

	const char *user = decode(out, slice_cut(&parts.credentials, ':'));
	const char *password = decode(out, parts.credentials);
	int rc = parse_parameters(out, parts.query, &password, err);
	add_header(out, "X-ClickHouse-User", *user ? user : "default");
	if (*password)
		add_header(out, "X-ClickHouse-Key", password);

	bool has_tls = slice_ends_with(parts.scheme, "+https");
	out->scheme = has_tls ? "https" : "http";
	return rc ?: parse_hosts(out, parts.host, has_tls ? 8443 : 8123, err);
}

int location_parse(struct location *out, const char *url, struct error *err)
{
	int rc = parse_parts(out, url_split(url), err);
	return rc ? error_wrap(err, rc, "the store's URL") : 0;
}

void location_free(struct location *location)
{
	vec_free(&location->hosts);
	arena_free(&location->arena);
}
