/* Grafana Tempo. A search, in TraceQL and to the second, gives ids; each trace is a call. */
#include "base/text.h"
#include "base/units.h"
#include "fetch/servers.h"
#include "fetch/slices.h"

#define WIDEST_NS (86400 * NS_PER_S) /* it refuses to search more than a week, by default */

static void append_condition(struct buffer *query, const char *field, const char *value)
{
	if (!value)
		return;
	buffer_printf(query, "%s%s = \"", query->length > 1 ? " && " : "", field);
	for (const char *next = value; *next; next++) {
		if (*next == '"' || *next == '\\')
			buffer_append_char(query, '\\');
		buffer_append_char(query, *next);
	}
	buffer_append_char(query, '"');
}

static void route_search(struct remote *remote, const struct search *search)
{
	struct buffer query = { 0 };
	buffer_append_char(&query, '{');
	append_condition(&query, "resource.service.name", search->service);
	append_condition(&query, "name", search->operation);
	buffer_append_char(&query, '}');

	remote_route(remote, "/api/search");
	url_add_parameter(&remote->url, "q", query.data);
	remote_add_number(remote, "start", search->since_ns / NS_PER_S);
	remote_add_number(remote, "end", search->until_ns / NS_PER_S);
	remote_add_number(remote, "limit", SLICE_TRACES);
	buffer_free(&query);
}

static int fetch_trace(struct remote *remote, struct trace_id id, struct error *err)
{
	if (map_get(&remote->traces, id.high, id.low) != MAP_MISSING)
		return 0;
	remote_route(remote, "/api/traces/");
	url_encode(&remote->url, slice_of(trace_id_text(id, true).text));
	int rc = remote_try(remote, err);
	if (!rc && remote->reply.status == 404) {
		warnings_add(remote->warnings, "%s: trace %s was listed, but is gone", remote->name,
		             trace_id_text(id, true).text);
		return 0;
	}
	return rc ?: remote_check_status(remote, err) ?: remote_keep_reply(remote, err);
}

static int search_slice(struct remote *remote, const struct search *search, size_t *match_count,
                        struct error *err)
{
	route_search(remote, search);
	int rc = remote_get(remote, err);
	if (rc)
		return rc;
	struct json answer = remote_json(remote);
	if (json_type(answer) != JSON_OBJECT)
		return error_set(err, -EBADMSG, "%s: the answer to a search is no JSON object",
		                 remote->name);

	VEC(struct trace_id) ids = { 0 };
	json_for_each(match, json_get(answer, "traces"))
		vec_push(&ids, trace_id_parse(json_text(json_get(match, "traceID"))));
	*match_count = ids.count;
	for (size_t i = 0; i < ids.count && !rc && search_is_kept(search, ids.count); i++)
		rc = fetch_trace(remote, ids.items[i], err);
	vec_free(&ids);
	return rc;
}

static int fetch(struct remote *remote, struct trace_set *set, struct error *err)
{
	static const struct search_api api = { NS_PER_S, WIDEST_NS, search_slice };
	const char *service = exact_name(remote->options->selector->service);
	return slices_fetch(remote, &api, &service, 1, set, err);
}

static bool recognizes(struct remote *remote)
{
	return slice_is(slice_trim(buffer_slice(&remote->reply.body)), "echo");
}

const struct server_kind tempo_server = { "/api/echo", recognizes, fetch };
