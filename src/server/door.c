#include "server/door.h"

#include <unistd.h>

#include "server/receive/replies.h"

static const struct {
	const char *flag, *label, *hint;
	const struct listener_kind *kind;
} purposes[] = {
	[DOOR_API] = { "--listen", "api",
	               "the API is under /api/v1, and spans go to the OTLP ports", &http_listener },
	[DOOR_OTLP_HTTP] = { "--otlp-http", "otlp_http",
	                     "this port takes only traces, at /v1/traces and /api/v2/spans",
	                     &http_listener },
	[DOOR_OTLP_GRPC] = { "--otlp-grpc", "otlp_grpc", "this port takes only OTLP's traces",
	                     &grpc_listener },
	[DOOR_ZIPKIN] = { "--zipkin", "zipkin", "spans go to /api/v2/spans", &http_listener },
};

const char *door_flag(enum door_purpose purpose)
{
	return purposes[purpose].flag;
}

static struct metric *count_of(const struct door *door, enum http_status status)
{
	char name[96];
	snprintf(name, sizeof(name), "pythia_http_requests_total{port=\"%s\",status=\"%d\"}",
	         purposes[door->purpose].label, status);
	return metrics_counter(door->metrics, name,
	                       "Requests answered; for gRPC, by HTTP's nearest status.");
}

static void refuse(void *context, const struct http_request *request,
                   struct http_response *response, enum http_status status, const char *why)
{
	const struct door *door = context;
	if (door->purpose == DOOR_API)
		http_fail(response, status, "%s", why);
	else
		reply_with_failure(request, response, status, why);
	if (status == HTTP_UNAUTHORIZED)
		http_response_add_header(response, "WWW-Authenticate", "Bearer realm=\"pythia\"");
	metric_add(count_of(door, status), 1);
}

static enum http_status explain_no_route(const struct door *door, struct http_request *request,
                                         struct http_response *response, struct slice allowed,
                                         struct error *why)
{
	/* Which paths there are is not for strangers to learn. */
	bool is_guarded =
		!door->policy.is_loopback ||
		(door->purpose == DOOR_API && slice_starts_with(slice_of(request->path), "/api"));
	if (is_guarded &&
	    access_check_right(&door->policy, request, RIGHT_READ, why) == HTTP_UNAUTHORIZED)
		return HTTP_UNAUTHORIZED;
	if (!allowed.length)
		return error_set(why, HTTP_NOT_FOUND, "there is nothing at %.200s; %s",
		                 request->path, purposes[door->purpose].hint);
	http_response_add_header(response, "Allow", arena_string(&request->arena, allowed));
	return error_set(why, HTTP_METHOD_NOT_ALLOWED, "%.200s takes only %s", request->path,
	                 allowed.data);
}

static size_t screen(void *context, struct http_request *request, struct http_response *response)
{
	const struct door *door = context;
	struct error why;
	struct buffer allowed = { 0 };
	const struct bound_route *bound = routes_find(&door->routes, request, &allowed);
	enum http_status status = access_check_site(&door->policy, request, &why);
	if (status == HTTP_OK)
		status = bound ? access_check_right(&door->policy, request, bound->route->right,
		                                    &why)
		               : explain_no_route(door, request, response, buffer_slice(&allowed),
		                                  &why);
	buffer_free(&allowed);
	if (!bound || status != HTTP_OK) {
		refuse(context, request, response, status, why.message);
		return 0;
	}
	request->target = bound;
	return bound->route->max_body_bytes ?: ROUTE_DEFAULT_BODY_BYTES;
}

static void handle(void *context, struct http_request *request, struct http_response *response)
{
	const struct door *door = context;
	const struct bound_route *bound = request->target;
	bound->route->handle(bound->context, request, response);
	if (door->purpose == DOOR_API && bound->route->right != RIGHT_NONE)
		http_response_add_header(response, "Cache-Control", "no-store");
	metric_add(response->status > HTTP_OK ? count_of(door, response->status) : door->answered,
	           1);
}

int door_open(struct door *door, enum door_purpose purpose, const char *address, struct error *err)
{
	door->purpose = purpose;
	int rc = endpoint_open(&door->endpoint, address, err);
	door->is_open = !rc;
	if (rc)
		return error_wrap(err, rc, "cannot listen on %s (%s chooses another address)",
		                  address, door_flag(purpose));
	return 0;
}

int door_listen(struct door *door, struct access_policy policy, const struct tls_identity *identity,
                struct traffic *traffic, struct metrics *metrics, struct error *err)
{
	door->policy = policy;
	door->policy.is_loopback = door->endpoint.is_loopback;
	door->metrics = metrics;
	door->answered = count_of(door, HTTP_OK);
	door->setup = (struct listener_setup){
		.fd = door->endpoint.fd,
		.identity = identity,
		.traffic = traffic,
		.service = { screen, handle, refuse, door },
	};
	return purposes[door->purpose].kind->start(&door->setup, &door->listener, err);
}

void door_close(struct door *door)
{
	if (door->listener)
		purposes[door->purpose].kind->stop(door->listener);
	if (door->is_open)
		close(door->endpoint.fd);
	routes_release(&door->routes);
}
