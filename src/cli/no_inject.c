#include "cli/no_inject.h"

int no_inject_check_flags(const struct options *options, struct error *err)
{
	const struct {
		const char *flag, *instead;
		size_t count;
	} needs[] = {
		{ "--probe", "", options->probes.count },
		{ "--probe-calls-in", "", options->probed_bodies.count },
		{ "--request", "; requests are then messages on sockets", options->requests.count },
		{ "--query", "; give it the traces of --save instead", options->queries.count },
		{ "--spread-to", "; attach to those processes too", options->spread_to.count },
	};
	for (size_t i = 0; options->no_inject && i < ARRAY_LEN(needs); i++) {
		if (needs[i].count)
			return error_set(
				err, -EINVAL,
				"%s needs code in the process, which --no-inject rules out%s",
				needs[i].flag, needs[i].instead);
	}
	return 0;
}

int no_inject_check_config(const struct options *options, const struct config *config,
                           struct error *err)
{
	if (globs_name_point(&config->banned, SYMBOL(KERNEL_SERVICE), SYMBOL("scheduling")))
		return error_set(err, -EINVAL,
		                 "%s bans the kernel's points, and --no-inject has no others",
		                 options->config);
	if (config->queues.count)
		return error_set(
			err, -EINVAL,
			"%s: `queues` need code in the process, which --no-inject rules out",
			options->config);
	return 0;
}
