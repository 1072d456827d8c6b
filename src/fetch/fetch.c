/* Finds out what each URL is. */
#include "fetch/servers.h"

#define TOKEN_PREFIX "token="

/* Files are read together at the end, as an event log may be spread over several. */
struct fetching {
	struct fetch_options options;
	const struct read_options *reading;
	struct trace_set *set;
	struct warnings *warnings;
	VEC(struct memory_input) files;
	struct arena arena;
};

static bool is_web_page(const struct remote *remote)
{
	struct slice body = slice_trim(buffer_slice(&remote->reply.body));
	return slice_starts_with(body, "<");
}

static bool has_file(const struct remote *remote)
{
	return remote->reply.status == 200 && !is_web_page(remote);
}

static int get_url(struct remote *remote, const char *url, struct error *err)
{
	buffer_clear(&remote->url);
	buffer_append(&remote->url, slice_of(url));
	int rc = remote_try(remote, err);
	return !rc && pythia_server_offer_token(remote) ? remote_try(remote, err) : rc;
}

/* The page of a trace in Jaeger's user interface, BASE/trace/ID, has it at BASE/api/traces/ID. */
static const char *find_trace_behind_page(struct remote *remote)
{
	const char *id = strrchr(remote->base, '/');
	struct slice before = { remote->base, id - remote->base };
	if (!slice_ends_with(before, "/trace"))
		return NULL;
	before.length -= strlen("/trace");
	return arena_printf(&remote->arena, "%.*s/api/traces%s", SLICE_ARGS(before), id);
}

static void keep_file(struct fetching *fetching, struct remote *remote)
{
	if (client_reply_header(remote->client, "Pythia-Next-Page") ||
	    client_reply_header(remote->client, "Pythia-Cut"))
		warnings_add(fetching->warnings, "%s: the server has more than this answer holds",
		             remote->name);
	struct memory_input file = { arena_string(&fetching->arena, slice_of(remote->name)),
		                     remote->reply.body };
	vec_push(&fetching->files, file);
	remote->reply.body = (struct buffer){ 0 };
}

/* Returns 1 if it is no server that we know. */
static int fetch_from_server(struct remote *remote, struct trace_set *set, struct error *err)
{
	static const struct server_kind *const kinds[] = { &pythia_server, &jaeger_v3_server,
		                                           &jaeger_server, &tempo_server };
	int refusal = 0;
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		remote_route(remote, kinds[i]->probe_route);
		int rc = remote_try(remote, err);
		if (rc)
			return rc;
		if (kinds[i]->recognizes(remote))
			return kinds[i]->fetch(remote, set, err);
		int status = remote->reply.status;
		if (status == 401 || status == 403 || status == 429 || status >= 500)
			refusal = remote_check_status(remote, err);
	}
	return refusal ?: 1;
}

static int fetch_url(struct fetching *fetching, struct remote *remote, const char *url,
                     struct error *err)
{
	struct error why = { "" };
	if (url_split(remote->base).path.length) {
		int rc = get_url(remote, url, err);
		const char *trace_url = find_trace_behind_page(remote);
		if (!rc && trace_url && is_web_page(remote))
			rc = get_url(remote, trace_url, err);
		if (rc)
			return rc;
		if (has_file(remote)) {
			keep_file(fetching, remote);
			return 0;
		}
		remote_check_status(remote, &why);
	}

	int rc = fetch_from_server(remote, fetching->set, err);
	if (rc <= 0)
		return rc;
	if (why.message[0])
		return error_set(err, -EIO, "%s", why.message);
	return error_set(
		err, -EINVAL,
		"%s: neither a trace file nor the base URL of a Pythia, Jaeger or Tempo server",
		remote->name);
}

static int add_url(struct fetching *fetching, const char *url, struct error *err)
{
	/* `pythia serve` prints its URL with the token in the fragment. */
	struct fetch_options options = fetching->options;
	struct slice fragment = url_split(url).fragment;
	if (slice_starts_with(fragment, TOKEN_PREFIX))
		options.token = fragment.data + strlen(TOKEN_PREFIX);

	struct remote remote;
	remote_init(&remote, url, &options, fetching->reading, fetching->warnings);
	struct slice base = { url, strcspn(url, "?#") };
	while (slice_ends_with(base, "/"))
		base.length--;
	remote.base = arena_string(&remote.arena, base);
	progress_stage(fetching->reading->progress, "fetching", 0);
	int rc = fetch_url(fetching, &remote, url, err);
	remote_free(&remote);
	return rc;
}

int fetch_read(const char *const *inputs, size_t input_count, const struct fetch_options *options,
               const struct read_options *reading, struct trace_set *set, struct warnings *warnings,
               struct error *err)
{
	struct fetching fetching = {
		.options = *options, .reading = reading, .set = set, .warnings = warnings
	};
	VEC(const char *) paths = { 0 };
	int rc = 0;
	for (size_t i = 0; i < input_count && !rc; i++) {
		if (url_is_http(inputs[i]))
			rc = add_url(&fetching, inputs[i], err);
		else
			vec_push(&paths, inputs[i]);
	}

	struct read_options with_files = *reading;
	with_files.further_inputs = fetching.files.items;
	with_files.further_input_count = fetching.files.count;
	if (!rc)
		rc = formats_read(paths.items, paths.count, &with_files, set, warnings, err);
	vec_for_each(file, &fetching.files)
		buffer_free(&file->bytes);
	vec_free(&fetching.files);
	vec_free(&paths);
	arena_free(&fetching.arena);
	return rc;
}
