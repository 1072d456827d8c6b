#include "server/analyst/retention.h"

#include "base/clock.h"
#include "server/analyst/trouble.h"
#include "store/store.h"

#define EVERY_NS (2 * NS_PER_S)
/* The reporter renews the citations of its history well within this. */
#define CITED_MIN_AGE_NS (3600 * NS_PER_S)

static int64_t time_before(int64_t age_ns)
{
	return MAX(unix_ns() - age_ns, 0);
}

static void run(void *server)
{
	const struct server_options *options = server_options(server);
	struct trouble trouble = { .task = "retention" };
	while (server_wait(server, EVERY_NS)) {
		struct store_retention retention = { .max_bytes = options->retention_bytes };
		if (options->retention_ns) {
			retention.drop_before_ns = time_before(options->retention_ns);
			retention.drop_cited_before_ns =
				time_before(MAX(options->retention_ns, CITED_MIN_AGE_NS));
		}
		struct error err;
		trouble_note(&trouble, store_maintain(server_store(server), retention, &err), &err);
	}
}

void retention_start(struct server *server)
{
	server_add_task(server, run, server);
}
