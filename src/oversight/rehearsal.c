#include "oversight/rehearsal.h"

#include <unistd.h>

#include "checkup/check.h"
#include "checkup/program.h"
#include "inject/proc.h"
#include "inject/trail.h"
#include "node/kernel/tap.h"
#include "node/procfs.h"
#include "oversight/image.h"
#include "oversight/presence.h"

void rehearsal_free(struct rehearsal *rehearsal)
{
	vec_for_each(member, &rehearsal->cast)
		vec_free(&member->checks);
	vec_for_each(footprint, &rehearsal->footprints)
		footprint_free(footprint);
	vec_free(&rehearsal->cast);
	vec_free(&rehearsal->footprints);
	vec_free(&rehearsal->programs);
	vec_free(&rehearsal->kernel_checks);
	module_cache_free(rehearsal->modules);
}

enum check_outcome rehearsal_verdict(const struct rehearsal *rehearsal)
{
	enum check_outcome verdict = CHECK_PASSED;
	vec_for_each(member, &rehearsal->cast) {
		if (member->role == ROLE_COMMAND || member->role == ROLE_NAMED)
			verdict = MAX(verdict, checkup_outcome(&member->checks));
	}
	if (rehearsal->options->no_inject)
		verdict = MAX(verdict, checkup_outcome(&rehearsal->kernel_checks));
	return verdict;
}

static int measure(struct rehearsal *rehearsal, struct cast_member *member,
                   const struct target *target, struct error *err)
{
	if (!target || checkup_outcome(&member->checks) == CHECK_REFUSED)
		return 0;
	member->has_library = target_export(target, WIRE_AGENT_SYMBOL);
	for (member->footprint = 0; member->footprint < rehearsal->footprints.count;
	     member->footprint++) {
		if (rehearsal->footprints.items[member->footprint].key == footprint_key(target))
			return 0;
	}
	struct native_options options = rehearsal->options->native;
	options.queries = rehearsal->options->queries;
	const struct symbol *executable = member->process.executable ?: SYMBOL("unknown");
	vec_push(&rehearsal->footprints, (struct footprint){ 0 });
	return footprint_measure(target, symbol_of(basename(executable->text)), &options,
	                         vec_last(&rehearsal->footprints), err);
}

static struct cast_member *add_member(struct rehearsal *rehearsal, enum cast_role role)
{
	vec_push(&rehearsal->cast, (struct cast_member){ role, .footprint = FOOTPRINT_NONE });
	return vec_last(&rehearsal->cast);
}

static int cast_command(struct rehearsal *rehearsal, struct error *err)
{
	const char *command = rehearsal->options->argv[0];
	struct cast_member *member = add_member(rehearsal, ROLE_COMMAND);
	member->process.name = symbol_of(basename(command));
	struct target *image = image_open(command, rehearsal->modules, &member->process.executable,
	                                  &member->checks);
	if (rehearsal->options->no_inject) {
		target_close(image);
		return 0;
	}
	if (image) {
		check_language(image, &member->checks);
		check_linking(image, &member->checks);
	}
	int rc = measure(rehearsal, member, image, err);
	target_close(image);
	return rc;
}

/* What only the injection itself would run into. */
static void check_availability(pid_t pid, struct module_cache *cache, check_list *checks)
{
	struct proc_stat stat;
	if (proc_stat(pid, pid, &stat) == 0 && stat.state == 'T')
		check_add(checks, "agent", CHECK_REFUSED,
		          "A stopped process cannot load the agent.");
	struct presence presence;
	if (presence_read(pid, cache, &presence))
		return;
	if (presence.state == PRESENCE_ACTIVE)
		check_advise(check_add(checks, "agent", CHECK_REFUSED,
		                       "Another Pythia (%d) is attached to it.",
		                       presence.controller.pid),
		             "End that one, or use `pythia detach %d`.", pid);
	else if (presence.obstacle_code == -EPROTO)
		check_advise(check_add(checks, "agent", CHECK_REFUSED,
		                       "It holds the agent of another version of Pythia."),
		             "Restart it.");
	else if (presence.patches.count)
		check_add(checks, "agent", CHECK_LIMITED,
		          "It has %zu patches of an earlier Pythia, which would be taken over.",
		          presence.patches.count);
	presence_free(&presence);
}

static int cast_process(struct rehearsal *rehearsal, pid_t pid, enum cast_role role,
                        struct error *err)
{
	vec_for_each(known, &rehearsal->cast) {
		if (known->process.pid == pid)
			return 0;
	}
	if (role != ROLE_NAMED && (pid == getpid() || !proc_is_alive(pid, pid)))
		return 0;
	struct cast_member *member = add_member(rehearsal, role);
	member->process = trail_identify(pid);
	if (rehearsal->options->no_inject) {
		checkup_from_outside(pid, &member->checks);
		return 0;
	}
	checkup_process_unstopped(pid, rehearsal->modules, &member->checks);
	if (checkup_outcome(&member->checks) == CHECK_REFUSED)
		return 0;
	check_availability(pid, rehearsal->modules, &member->checks);
	struct target *target = check_open_target(pid, rehearsal->modules, &member->checks);
	int rc = measure(rehearsal, member, target, err);
	target_close(target);
	return rc;
}

/* Frees the list. */
static int cast_all(struct rehearsal *rehearsal, pid_list pids, enum cast_role role,
                    struct error *err)
{
	int rc = 0;
	for (size_t i = 0; !rc && i < pids.count; i++)
		rc = cast_process(rehearsal, pids.items[i], role, err);
	vec_free(&pids);
	return rc;
}

static pid_list list_named(const struct live_plane_options *options)
{
	pid_list named = { 0 };
	for (size_t i = 0; i < options->pid_count; i++)
		vec_push(&named, options->pids[i]);
	return named;
}

static int cast_running(struct rehearsal *rehearsal, struct error *err)
{
	int rc = cast_all(rehearsal, list_named(rehearsal->options), ROLE_NAMED, err);
	if (rc || rehearsal_verdict(rehearsal) == CHECK_REFUSED)
		return rc;
	pid_list family = list_named(rehearsal->options);
	procfs_add_descendants(&family);
	return cast_all(rehearsal, family, ROLE_DESCENDANT, err);
}

int rehearse(const struct live_plane_options *options, struct rehearsal *out, struct error *err)
{
	*out = (struct rehearsal){ .options = options, .modules = module_cache_new() };
	tap_list_programs(options->no_inject, &out->programs);
	checkup_ebpf_untried(&out->kernel_checks);
	vec_for_each(check, &out->kernel_checks) {
		if (options->no_inject && check->outcome != CHECK_PASSED)
			check->outcome = CHECK_REFUSED;
	}
	int rc = options->pid_count ? cast_running(out, err) : cast_command(out, err);
	if (rc || !options->native.spread_to.count || rehearsal_verdict(out) == CHECK_REFUSED)
		return rc;
	return cast_all(out, procfs_list_named(&options->native.spread_to), ROLE_PEER, err);
}
