/* Identity: whose token is this, and what may they do? */
#include "framework/database.h"
#include "framework/work.h"
#include "services/services.h"

static void decrypt_token(const struct request *request)
{
	PYTHIA_SPAN(span, "decrypt token");
	PYTHIA_INT(&span, "key_index", request->user % 3);
	work_ms(2);
}

static void check_revocations(void)
{
	PYTHIA_SPAN(span, "check revocations");
	database_read("revocation_events", 0);
}

static void expand_implied_roles(unsigned roles)
{
	PYTHIA_SPAN(span, "expand implied roles");
	PYTHIA_INT(&span, "roles", roles);
	work_ms(1);
}

static void load_roles(const struct request *request)
{
	PYTHIA_SPAN(span, "load roles");
	PYTHIA_INT(&span, "user_id", request->user);
	unsigned roles = 1 + request->user % 4;
	database_read("assignments", roles);
	expand_implied_roles(roles);
}

static void build_catalog(const struct request *request)
{
	PYTHIA_SPAN(span, "build service catalog");
	PYTHIA_STRING(&span, "interface", request->user % 6 ? "public" : "internal");
	work_ms(1);
}

static bool validate_token(const struct request *request)
{
	PYTHIA_SPAN(span, "validate token");
	PYTHIA_STRING(&span, "scope", request->user % 5 ? "project" : "domain");
	decrypt_token(request);
	check_revocations();
	load_roles(request);
	build_catalog(request);
	PYTHIA_EVENT(event, "token accepted");
	return true;
}

static const struct rpc_method methods[] = {
	{ "validate_token", validate_token },
	{ 0 },
};

struct service identity = { .name = "keystone", .methods = methods };
