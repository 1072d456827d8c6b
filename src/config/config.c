#include "config/config.h"

#include "base/text.h"
#include "base/units.h"

struct config config_default(void)
{
	return (struct config){
		.thresholds = { .cov = 0.15, .min_requests = 20, .min_impact_ns = 100 * NS_PER_US },
	};
}

static void free_patterns(pattern_list *patterns)
{
	vec_for_each(pattern, patterns)
		pattern_free(*pattern);
	vec_free(patterns);
}

void config_free(struct config *config)
{
	vec_for_each(expectation, &config->expectations) {
		pattern_free(expectation->requests);
		free_patterns(&expectation->path);
	}
	vec_free(&config->expectations);
	free_patterns(&config->ignored);
	vec_free(&config->pinned);
	vec_free(&config->banned);
	vec_free(&config->queues);
}

bool pattern_names_point(const struct pattern *pattern, const struct symbol *service,
                         const struct symbol *name)
{
	struct buffer full = { 0 };
	buffer_printf(&full, "%s:%s", service->text, name->text);
	bool matches = pattern_matches(pattern, buffer_slice(&full)) ||
	               pattern_matches(pattern, symbol_slice(name));
	buffer_free(&full);
	return matches;
}

bool patterns_name_point(const pattern_list *patterns, const struct symbol *service,
                         const struct symbol *name)
{
	vec_for_each(pattern, patterns) {
		if (pattern_names_point(*pattern, service, name))
			return true;
	}
	return false;
}

bool globs_name_point(const glob_list *globs, const struct symbol *service,
                      const struct symbol *name)
{
	struct buffer full = { 0 };
	buffer_printf(&full, "%s:%s", service->text, name->text);
	bool matches = false;
	vec_for_each(glob, globs) {
		const char *pattern = (*glob)->text;
		matches |= name_matches(pattern, full.data) || name_matches(pattern, name->text);
	}
	buffer_free(&full);
	return matches;
}
