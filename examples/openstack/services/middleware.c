#include "services/middleware.h"

#include "framework/database.h"
#include "framework/work.h"
#include "services/services.h"

static void validate_schema(void)
{
	PYTHIA_SPAN(span, "validate schema");
	work_ms(1);
}

static void parse_request(const struct request *request)
{
	PYTHIA_SPAN(span, "parse request");
	PYTHIA_STRING(&span, "microversion", request->user % 3 ? "2.53" : "2.1");
	PYTHIA_STRING(&span, "user_agent", request->user % 2 ? "openstackclient" : "terraform");
	validate_schema();
}

static bool authenticate(const struct request *request)
{
	PYTHIA_SPAN(span, "authenticate");
	PYTHIA_INT(&span, "user_id", request->user);
	return rpc_call(&identity, "validate_token", request);
}

static void enforce_policy(const char *rule)
{
	PYTHIA_SPAN(span, "enforce policy");
	PYTHIA_STRING(&span, "rule", rule);
	work_ms(1);
}

static void check_rate_limit(const struct request *request)
{
	PYTHIA_SPAN(span, "check rate limit");
	PYTHIA_STRING(&span, "tier", request->project % 4 ? "standard" : "premium");
	work_ms(0.5);
}

bool middleware_admit(const struct request *request, const char *rule)
{
	PYTHIA_SPAN(span, "admit request");
	PYTHIA_INT(&span, "project_id", request->project);
	parse_request(request);
	check_rate_limit(request);
	if (!authenticate(request))
		return false;
	enforce_policy(rule);
	return true;
}

static void count_usage(const struct request *request)
{
	PYTHIA_SPAN(span, "count usage");
	PYTHIA_INT(&span, "project_id", request->project);
	database_read("quota_usages", 1);
}

void quota_reserve(const struct request *request, const char *resource, unsigned amount)
{
	PYTHIA_SPAN(span, "reserve quota");
	PYTHIA_STRING(&span, "resource", resource);
	PYTHIA_INT(&span, "amount", amount);
	count_usage(request);
	PYTHIA_EVENT(event, "within quota");
	database_write("reservations");
}

void quota_release(const struct request *request, const char *resource)
{
	PYTHIA_SPAN(span, "release quota");
	PYTHIA_STRING(&span, "resource", resource);
	count_usage(request);
	database_write("quota_usages");
}

void middleware_respond(unsigned items)
{
	PYTHIA_SPAN(span, "render response");
	PYTHIA_INT(&span, "items", items);
	work_ms(2);
}
