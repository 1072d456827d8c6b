/* A Pythia server exports every match, newest first, in pages. */
#include "base/units.h"
#include "fetch/servers.h"

#define PAGE_TRACES 5000

static bool asks_for_token(struct remote *remote)
{
	const char *challenge = client_reply_header(remote->client, "WWW-Authenticate");
	return remote->reply.status == 401 && challenge && strcasestr(challenge, "pythia");
}

static bool recognizes(struct remote *remote)
{
	return asks_for_token(remote) || json_has(remote_json(remote), "routes");
}

bool pythia_server_offer_token(struct remote *remote)
{
	const char *token = remote->options->token;
	if (!token || !*token || !asks_for_token(remote))
		return false;
	vec_for_each(header, &remote->headers) {
		if (!strncasecmp(*header, "Authorization:", strlen("Authorization:")))
			return false;
	}
	vec_push(&remote->headers, arena_printf(&remote->arena, "Authorization: Bearer %s", token));
	return true;
}

static void route_page(struct remote *remote, const char *page)
{
	const struct selector *selector = remote->options->selector;
	size_t wanted = MIN(remote->max_traces - remote->traces.count, PAGE_TRACES);
	remote_route(remote, "/api/v1/export");
	remote_add_number(remote, "limit", (int64_t)wanted);
	if (selector->since_ns)
		remote_add_number(remote, "since", selector->since_ns);
	if (selector->until_ns)
		remote_add_number(remote, "until", selector->until_ns);
	url_add_parameter(&remote->url, "service", selector->service);
	url_add_parameter(&remote->url, "operation", selector->operation);
	url_add_parameter(&remote->url, "page", page);
}

/* Sets *page to the next one, or NULL. */
static int fetch_page(struct remote *remote, const char **page, struct error *err)
{
	route_page(remote, *page);
	int rc = remote_get(remote, err);
	if (rc)
		return rc;
	if (client_reply_header(remote->client, "Pythia-Cut"))
		warnings_add(remote->warnings, "%s: the server cut traces that are over its limits",
		             remote->name);
	const char *next = client_reply_header(remote->client, "Pythia-Next-Page");
	if (next && *page && strcmp(next, *page) == 0)
		return error_set(err, -EPROTO,
		                 "%s: the server repeats a page; a proxy may be dropping the query",
		                 remote->name);
	*page = next ? arena_string(&remote->arena, slice_of(next)) : NULL;
	bool is_empty = !slice_trim(buffer_slice(&remote->reply.body)).length;
	return is_empty ? 0 : remote_keep_reply(remote, err);
}

static int fetch(struct remote *remote, struct trace_set *set, struct error *err)
{
	pythia_server_offer_token(remote);
	const char *page = NULL;
	do {
		int rc = fetch_page(remote, &page, err);
		if (rc)
			return rc;
	} while (page && remote->traces.count < remote->max_traces);

	if (!remote->traces.count)
		return error_set(err, -ENODATA, "%s: no trace matches", remote->name);
	if (page)
		warnings_add(
			remote->warnings,
			"%s: stopped at %s traces (--max-traces), so earlier ones are left out",
			remote->name, count_text(remote->traces.count).text);
	remote_deliver(remote, 0, set);
	return 0;
}

const struct server_kind pythia_server = { "/api/v1/routes", recognizes, fetch };
