/* One request to the API, and the functions that answer. Each returns 0, or a negative errno with
 * the reason in `err`. That is the server's fault, and worth a retry, unless `status` was set. */
#pragma once

#include "server/analyst/analyst.h"
#include "server/api/parameters.h"
#include "store/store.h"

struct call {
	struct server *server;
	struct store *store;
	struct analyst *analyst;
	struct http_request *request;
	struct http_response *response;

	struct parameters parameters;
	const struct config *config;
	/* For the names in what the caller typed. Enter it once the store has been read. */
	struct symbol_lease lease;
	struct report report; /* every answer's warnings are here */
	bool is_cut;          /* a limit left something out */

	enum http_status status;
	struct error err;
};

/* Passes `rc` on. If it is an error, it is the caller's. */
static inline int call_blame(struct call *call, int rc)
{
	if (rc)
		call->status = HTTP_BAD_REQUEST;
	return rc;
}

static inline FILE *call_respond_json(struct call *call)
{
	return http_respond(call->response, HTTP_OK, MEDIA_JSON);
}

/* analyses.c */
int answer_fresh_report(struct call *call);
int answer_anomalies(struct call *call);
int answer_compare(struct call *call);
int answer_model(struct call *call);
/* query.c */
int answer_query(struct call *call);
int answer_points(struct call *call);
/* evidence.c */
int answer_evidence(struct call *call);
/* groups.c */
int answer_groups(struct call *call);
/* search.c */
int answer_search(struct call *call);
int answer_export(struct call *call);
/* trace.c */
int answer_trace(struct call *call);
int answer_path(struct call *call);
int answer_view(struct call *call);
/* documents.c */
int answer_latest_report(struct call *call);
int answer_findings(struct call *call);
int answer_expectations(struct call *call);
int replace_expectations(struct call *call);
int answer_routes(struct call *call);
int answer_openapi(struct call *call);
