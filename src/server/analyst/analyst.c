#include "server/analyst/analyst.h"

#include "server/analyst/reporter/reporter.h"
#include "server/analyst/retention.h"
#include "server/analyst/worker/worker.h"

struct analyst {
	struct settings settings;
	struct reporter *reporter; /* NULL without the API's role */
};

static void stop(void *context)
{
	struct analyst *analyst = context;
	settings_free(&analyst->settings);
	free(analyst);
}

static int configure_from(struct analyst *analyst, const char *path, struct error *err)
{
	struct buffer text = { 0 };
	int rc = config_read_file(path, &text, err)
	                 ?: settings_replace(&analyst->settings, buffer_slice(&text), err);
	buffer_free(&text);
	return rc ? error_wrap(err, rc, "%s", path) : 0;
}

int analyst_start(struct server *server, const char *config_path, struct analyst **out,
                  struct error *err)
{
	struct analyst *analyst = NEW(struct analyst, 1);
	settings_init(&analyst->settings, server_store(server));
	server_at_stop(server, stop, analyst);
	int rc = config_path ? configure_from(analyst, config_path, err) : 0;
	if (rc)
		return rc;

	unsigned roles = server_options(server)->roles;
	if (roles & ROLE_WORKER)
		worker_start(server);
	if (roles & ROLE_API) {
		/* If this fails, the reporter tries again, and tells. */
		settings_reload(&analyst->settings, err);
		analyst->reporter = reporter_start(server, &analyst->settings);
	}
	/* One process does it for a shared store. An embedded one has no other. */
	if (roles & ROLE_API || !server_options(server)->store_url)
		retention_start(server);
	*out = analyst;
	return 0;
}

void analyst_set_amend(struct analyst *analyst, analyst_amend *amend, void *context)
{
	if (analyst->reporter)
		reporter_set_amend(analyst->reporter, amend, context, false);
}

void analyst_set_author(struct analyst *analyst, analyst_amend *author, void *context)
{
	reporter_set_amend(analyst->reporter, author, context, true);
}

const struct held_config *analyst_config_hold(struct analyst *analyst)
{
	return settings_hold(&analyst->settings);
}

int analyst_config_replace(struct analyst *analyst, struct slice text, struct error *err)
{
	return settings_replace(&analyst->settings, text, err);
}

bool analyst_copy_report(struct analyst *analyst, struct buffer *out)
{
	return reporter_copy(analyst->reporter, PUBLICATION_REPORT, out);
}

bool analyst_copy_findings(struct analyst *analyst, struct buffer *out)
{
	return reporter_copy(analyst->reporter, PUBLICATION_FINDINGS, out);
}
