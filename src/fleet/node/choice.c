#include "fleet/node/choice.h"

#include <unistd.h>

#include "base/text.h"
#include "inject/proc.h"
#include "node/native/addresses.h"

/* The name that its traces would have, if it says so itself. */
static bool has_service_name(pid_t pid, const struct symbol *pattern)
{
	static const char variable[] = "OTEL_SERVICE_NAME=";
	struct buffer environment = { 0 };
	proc_read(pid, pid, "environ", &environment);
	bool matches = false;
	for (struct slice rest = buffer_slice(&environment); rest.length;) {
		struct slice entry = slice_cut(&rest, '\0');
		matches |= slice_starts_with(entry, variable) &&
		           name_matches(pattern->text, entry.data + strlen(variable));
	}
	buffer_free(&environment);
	return matches;
}

static bool is_wanted(pid_t pid, struct wanted_process wanted)
{
	if (!wanted.name)
		return wanted.port && wanted.port <= UINT16_MAX &&
		       addresses_has_port(pid, wanted.port);
	return procfs_is_named(pid, &(glob_list){ .items = &wanted.name, .count = 1 }) ||
	       has_service_name(pid, wanted.name);
}

pid_list choice_list_processes(const struct node_options *options, const struct orders *orders)
{
	pid_list chosen = { 0 };
	if (!orders->processes.count && !options->attached.count)
		return chosen;
	pid_list allowed = procfs_list_named(&options->allowed);
	vec_for_each(pid, &allowed) {
		bool is_chosen = procfs_is_named(*pid, &options->attached);
		vec_for_each(wanted, &orders->processes)
			is_chosen = is_chosen || is_wanted(*pid, *wanted);
		if (is_chosen && *pid != getpid())
			vec_push(&chosen, *pid);
	}
	vec_free(&allowed);
	return chosen;
}
