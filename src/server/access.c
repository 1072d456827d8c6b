#include "server/access.h"

#include <arpa/inet.h>
#include <strings.h>

#define BEARER "Bearer "
#define OPEN_ON_LOOPBACK (RIGHT_SEND | RIGHT_MONITOR)

/* Without its port, or the brackets of an IPv6 address. */
static struct slice host_of(const char *authority)
{
	if (*authority == '[')
		return (struct slice){ authority + 1, strcspn(authority + 1, "]") };
	return (struct slice){ authority, strcspn(authority, ":") };
}

static bool is_address(struct slice host)
{
	char text[INET6_ADDRSTRLEN + 1];
	snprintf(text, sizeof(text), "%.*s", SLICE_ARGS(host));
	struct in6_addr address;
	return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

static bool is_declared(const struct access_policy *policy, struct slice host)
{
	for (size_t i = 0; i < policy->host_name_count; i++) {
		if (slice_is_nocase(host, policy->host_names[i]))
			return true;
	}
	return false;
}

/* A site can point its own name at this server, and is then its own origin. It cannot do that with
 * an address, and gains nothing by it where every request needs a token. */
static bool is_own_host(const struct access_policy *policy, struct slice host)
{
	return is_address(host) || slice_is_nocase(host, "localhost") ||
	       is_declared(policy, host) || (!policy->is_loopback && !policy->host_name_count);
}

static bool is_own_origin(const struct access_policy *policy, const char *origin, const char *host)
{
	const char *separator = strstr(origin, "://");
	if (!separator)
		return false;
	const char *authority = separator + strlen("://");
	return (host && strcasecmp(authority, host) == 0) ||
	       is_declared(policy, host_of(authority));
}

enum http_status access_check_site(const struct access_policy *policy,
                                   const struct http_request *request, struct error *why)
{
	const char *host = http_header(request, "host");
	const char *origin = http_header(request, "origin");
	if (host && !is_own_host(policy, host_of(host)))
		return error_set(
			why, HTTP_FORBIDDEN,
			"this server is not called %.*s; if it should be, give it --host-name",
			SLICE_ARGS(host_of(host)));
	if (origin && !is_own_origin(policy, origin, host))
		return error_set(why, HTTP_FORBIDDEN, "pages of %s may not call this server",
		                 origin);
	return HTTP_OK;
}

static const char *token_of(const struct http_request *request)
{
	const char *header = http_header(request, "authorization");
	return header && !strncasecmp(header, BEARER, strlen(BEARER)) ? header + strlen(BEARER)
	                                                              : NULL;
}

unsigned access_rights_of(const struct tokens *tokens, const struct http_request *request)
{
	const char *token = token_of(request);
	return token ? tokens_rights_of(tokens, slice_trim(slice_of(token))) : 0;
}

enum http_status access_check_right(const struct access_policy *policy,
                                    const struct http_request *request, enum right right,
                                    struct error *why)
{
	if (right == RIGHT_NONE || (policy->is_loopback && !(right & ~OPEN_ON_LOOPBACK)))
		return HTTP_OK;
	if (!token_of(request))
		return error_set(
			why, HTTP_UNAUTHORIZED,
			"send `Authorization: Bearer TOKEN`, with the text of the file `token` "
			"or `%s` in the server's data folder",
			tokens_file_for(right));
	unsigned rights = access_rights_of(policy->tokens, request);
	if (!rights)
		return error_set(why, HTTP_UNAUTHORIZED, "the token is not one of this server's");
	if ((rights & right) != right)
		return error_set(why, HTTP_FORBIDDEN, "the token does not allow this; use `%s`",
		                 tokens_file_for(right));
	return HTTP_OK;
}
