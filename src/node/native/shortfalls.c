#include "node/native/shortfalls.h"

#include "base/text.h"
#include "base/units.h"
#include "node/traffic.h"

#define HOT_NAMED_MAX 5

static void warn_of_hot_pins(const struct probes *probes, struct warnings *warnings)
{
	struct buffer names = { 0 };
	size_t count = 0;
	vec_for_each(function, &probes->functions) {
		if (function->is_pinned && function->was_too_hot && count++ < HOT_NAMED_MAX)
			buffer_printf(&names, "%s%s", names.length ? ", " : "",
			              function->name->text);
	}
	if (count)
		warnings_add(warnings,
		             "only a sample was recorded of %zu function%s called too often for "
		             "the budget: %s%s",
		             count, plural(count), names.data,
		             count > HOT_NAMED_MAX ? ", ..." : "");
	buffer_free(&names);
}

static void warn_of_obstacles(const struct probes *probes, struct warnings *warnings)
{
	size_t count = 0;
	const struct probed_function *first = NULL;
	vec_for_each(function, &probes->functions) {
		if (!function->is_pinned || function->probes.count || !function->function)
			continue;
		/* Start-up code and the like are no functions that anybody means. */
		if (site_of_entry(function->module, function->function).obstacle !=
		            OBSTACLE_NO_FUNCTION ||
		    function->role)
			first = count++ ? first : function;
	}
	if (first)
		warnings_add(warnings, "%zu function%s could not be probed, such as %s: %s", count,
		             plural(count), first->name->text,
		             obstacle_text(site_of_entry(first->module, first->function).obstacle));
}

static void warn_of_unmatched(const struct probes *probes, const glob_list *globs, const char *flag,
                              struct warnings *warnings)
{
	vec_for_each(glob, globs) {
		bool matches = false;
		vec_for_each(function, &probes->functions)
			matches |= function->role &&
			           globs_name_point(&(glob_list){ .items = glob, .count = 1 },
			                            function->service, function->function->name);
		if (!matches)
			warnings_add(warnings, "no function matches %s '%s'", flag, (*glob)->text);
	}
}

static void warn_of_traffic(const struct wire_flows *flows, struct warnings *warnings)
{
	uint32_t handed_over = wire_load(&flows->handed_over);
	if (handed_over)
		warnings_add(warnings,
		             "%s request%s answered by another thread than read %s, whose work was "
		             "not seen; name the functions that hand them over under `queues` in a "
		             "--config file",
		             count_text(handed_over).text, plural_was(handed_over),
		             handed_over == 1 ? "it" : "them");
	struct obscure_traffic traffic = {
		.encrypted = wire_load(&flows->encrypted),
		.multiplexed = wire_load(&flows->multiplexed),
		.has_too_many_names = wire_load(&flows->has_too_many_names),
	};
	traffic_warn(traffic, warnings);
}

void shortfalls_warn(const struct crew *crew, struct warnings *warnings)
{
	const struct probes *probes = crew->probes;
	warn_of_hot_pins(probes, warnings);
	warn_of_obstacles(probes, warnings);
	warn_of_unmatched(probes, &crew->options->requests, "--request", warnings);
	vec_for_each(queue, &crew->options->config->queues) {
		const struct symbol *names[] = { queue->enqueue, queue->dequeue };
		warn_of_unmatched(probes, &(glob_list){ .items = names, .count = 2 }, "the queue's",
		                  warnings);
	}
	if (probes->ran_out)
		warnings_add(warnings, "some functions were not probed: the limit is %d probes",
		             WIRE_PROBES);
	warn_of_traffic(&collector_region(probes->collector)->shared->flows, warnings);
}
