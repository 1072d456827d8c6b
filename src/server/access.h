/* Decides who may make a request. docs/server.md gives the rules. */
#pragma once

#include "server/routes.h"
#include "server/tokens.h"

/* Of one listener. It borrows what it points to. */
struct access_policy {
	const struct tokens *tokens;
	bool is_loopback;
	const char *const *host_names;
	size_t host_name_count;
};

/* Those of the token that it brings. */
unsigned access_rights_of(const struct tokens *tokens, const struct http_request *request);

/* Each returns HTTP_OK, or a refusal with its reason in *why. */

/* Whether a web page of another site may be behind the request. */
enum http_status access_check_site(const struct access_policy *policy,
                                   const struct http_request *request, struct error *why);
enum http_status access_check_right(const struct access_policy *policy,
                                    const struct http_request *request, enum right right,
                                    struct error *why);
