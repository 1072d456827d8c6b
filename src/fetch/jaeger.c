/* Jaeger's query service, by its v3 API or the older one. Both search one service at a time, and
 * answer with whole traces. */
#include "base/text.h"
#include "base/units.h"
#include "fetch/servers.h"
#include "fetch/slices.h"

#define WIDEST_NS (30 * 86400 * NS_PER_S)

static int take_matches(struct remote *remote, const struct search *search, size_t *match_count,
                        struct error *err)
{
	struct trace_set page = { 0 };
	int rc = remote_read_page(remote, &page, match_count, err);
	if (!rc && search_is_kept(search, *match_count))
		remote_keep_page(remote, &page);
	trace_set_free(&page);
	return rc;
}

/* The readers call a document without spans an error. */
static bool has_spans(const struct remote *remote)
{
	struct slice body = buffer_slice(&remote->reply.body);
	return memmem(body.data, body.length, "\"spans\"", strlen("\"spans\""));
}

static int search_v3(struct remote *remote, const struct search *search, size_t *match_count,
                     struct error *err)
{
	/* Every version takes these spellings, and its default depth is SLICE_TRACES or none. */
	remote_route(remote, "/api/v3/traces");
	struct buffer *url = &remote->url;
	url_add_parameter(url, "query.service_name", search->service);
	url_add_parameter(url, "query.operation_name", search->operation);
	url_add_parameter(url, "query.start_time_min", timestamp_text(search->since_ns).text);
	url_add_parameter(url, "query.start_time_max", timestamp_text(search->until_ns).text);
	remote_add_number(remote, "query.num_traces", SLICE_TRACES);
	int rc = remote_try(remote, err);
	if (rc || remote->reply.status == 404) /* which is how it says that nothing matches */
		return rc;
	rc = remote_check_status(remote, err);
	return rc || !has_spans(remote) ? rc : take_matches(remote, search, match_count, err);
}

static int search_old(struct remote *remote, const struct search *search, size_t *match_count,
                      struct error *err)
{
	remote_route(remote, "/api/traces");
	url_add_parameter(&remote->url, "service", search->service);
	url_add_parameter(&remote->url, "operation", search->operation);
	remote_add_number(remote, "start", search->since_ns / NS_PER_US);
	remote_add_number(remote, "end", search->until_ns / NS_PER_US);
	remote_add_number(remote, "limit", SLICE_TRACES);
	int rc = remote_get(remote, err);
	return rc || !has_spans(remote) ? rc : take_matches(remote, search, match_count, err);
}

static int fetch_services(struct remote *remote, const struct search_api *api, const char *key,
                          struct trace_set *set, struct error *err)
{
	const char *wanted = remote->options->selector->service;
	VEC(const char *) services = { 0 };
	json_for_each(item, json_get(remote_json(remote), key)) {
		const char *service = arena_string(&remote->arena, json_text(item));
		if (!wanted || name_matches(wanted, service))
			vec_push(&services, service);
	}
	int rc = slices_fetch(remote, api, services.items, services.count, set, err);
	vec_free(&services);
	return rc;
}

static int fetch_v3(struct remote *remote, struct trace_set *set, struct error *err)
{
	static const struct search_api api = { NS_PER_MS, WIDEST_NS, search_v3 };
	return fetch_services(remote, &api, "services", set, err);
}

static int fetch_old(struct remote *remote, struct trace_set *set, struct error *err)
{
	static const struct search_api api = { NS_PER_MS, WIDEST_NS, search_old };
	return fetch_services(remote, &api, "data", set, err);
}

static bool recognizes_v3(struct remote *remote)
{
	return remote->reply.status == 200 && json_has(remote_json(remote), "services");
}

static bool recognizes_old(struct remote *remote)
{
	return remote->reply.status == 200 && json_has(remote_json(remote), "data");
}

const struct server_kind jaeger_v3_server = { "/api/v3/services", recognizes_v3, fetch_v3 };
const struct server_kind jaeger_server = { "/api/services", recognizes_old, fetch_old };
