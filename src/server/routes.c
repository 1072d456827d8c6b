#include "server/routes.h"

void routes_add(struct routes *routes, const struct route *table, size_t count, void *context)
{
	for (size_t i = 0; i < count; i++)
		vec_push(&routes->list, (struct bound_route){ &table[i], context });
}

static bool match_path(const char *pattern, struct http_request *request)
{
	const char *path = request->path;
	request->parameters.list.count = 0;
	while (*pattern) {
		if (*pattern != '{') {
			if (*pattern++ != *path++)
				return false;
			continue;
		}
		struct slice name = { pattern + 1, strcspn(pattern + 1, "}") };
		struct slice value = { path, strcspn(path, "/") };
		if (!value.length)
			return false;
		http_request_add(request, &request->parameters, name, value);
		pattern += name.length + strlen("{}");
		path += value.length;
	}
	return !*path;
}

const struct bound_route *routes_find(const struct routes *routes, struct http_request *request,
                                      struct buffer *allowed)
{
	const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
	vec_for_each(bound, &routes->list) {
		if (!match_path(bound->route->pattern, request))
			continue;
		if (strcmp(bound->route->method, method) == 0)
			return bound;
		buffer_printf(allowed, "%s%s", allowed->length ? ", " : "", bound->route->method);
	}
	return NULL;
}

void routes_release(struct routes *routes)
{
	vec_free(&routes->list);
}
