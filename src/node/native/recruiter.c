#include "node/native/recruiter.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "checkup/checkup.h"
#include "inject/agent.h"
#include "node/dismissals.h"
#include "node/native/addresses.h"
#include "node/procfs.h"

#define SCAN_INTERVAL_NS (400 * NS_PER_MS)
/* Longer than the lease of a node that was killed. */
#define ATTACH_PATIENCE_NS (5 * NS_PER_S)
#define FIRST_TRY_PATIENCE_NS (200 * NS_PER_MS)
#define HOLD_MAX_NS (2 * NS_PER_S)
#define RETRY_PAUSE_US 20000
/* One that a scan meets for the first time may be about to load the agent, to exec or to exit. */
#define SCANS_BEFORE_INJECTION 2
#define SCANS_MAX 12

void recruiter_free(struct recruiter *recruiter)
{
	vec_for_each(root, &recruiter->roots)
		close(root->pidfd);
	vec_free(&recruiter->roots);
	map_free(&recruiter->strangers);
	if (recruiter->library_fd > 0)
		close(recruiter->library_fd);
}

static const struct region *region_of(const struct recruiter *recruiter)
{
	return collector_region(recruiter->crew->probes->collector);
}

static bool is_alive(const struct root *root)
{
	return poll(&(struct pollfd){ .fd = root->pidfd, .events = POLLIN }, 1, 0) == 0;
}

static void forget_ended_roots(struct recruiter *recruiter)
{
	size_t kept = 0;
	vec_for_each(root, &recruiter->roots) {
		if (is_alive(root))
			recruiter->roots.items[kept++] = *root;
		else
			close(root->pidfd);
	}
	recruiter->roots.count = kept;
}

/* A fleet's node adds roots for as long as it runs, and tries a process again after a failure. */
static void add_root(struct recruiter *recruiter, pid_t pid, bool is_traced)
{
	forget_ended_roots(recruiter);
	vec_for_each(root, &recruiter->roots) {
		if (root->pid == pid)
			return;
	}
	int pidfd = procfs_open_pidfd(pid);
	if (pidfd >= 0)
		vec_push(&recruiter->roots, (struct root){ pid, pidfd, is_traced });
}

void recruiter_follow_descendants(struct recruiter *recruiter, pid_t ancestor)
{
	add_root(recruiter, ancestor, false);
}

bool recruiter_has_living_root(const struct recruiter *recruiter)
{
	vec_for_each(root, &recruiter->roots) {
		if (is_alive(root) && !dismissals_cover(root->pid))
			return true;
	}
	return false;
}

static pid_list list_family(const struct recruiter *recruiter)
{
	pid_list family = { 0 };
	vec_for_each(root, &recruiter->roots) {
		if (is_alive(root))
			vec_push(&family, root->pid);
	}
	procfs_add_descendants(&family);
	return family;
}

/* A process in a container knows itself by another id. 0 if it cannot be found. */
static pid_t locate(const struct wire_process *process)
{
	pid_t pid = (pid_t)wire_load(&process->pid);
	uint64_t pid_namespace = wire_load(&process->pid_namespace);
	return pid_namespace == wire_pid_namespace() ? pid
	                                             : procfs_find_process(pid_namespace, pid);
}

/* The drainer frees slots meanwhile, so this one may be another process's by now. */
static void let_start(struct wire_process *process, uint32_t serial)
{
	if (wire_load(&process->serial) != serial)
		return;
	wire_store(&process->greeted, serial);
	syscall(SYS_futex, &process->greeted, FUTEX_WAKE, 1);
}

/* Any process can write to the region, so its word alone lets nobody be patched. */
static void greet_slot(struct recruiter *recruiter, uint32_t slot, pid_t checked)
{
	struct crew *crew = recruiter->crew;
	struct wire_process *process = &region_of(recruiter)->shared->processes[slot];
	pid_t pid = locate(process);
	if (pid > 0 && procfs_maps_file(pid, region_of(recruiter)->fd)) {
		collector_locate(crew->probes->collector, slot, crew->serials[slot], pid);
		const struct crew_member *parent = crew_find(crew, procfs_forked_from(pid));
		crew_enlist(crew, slot, pid,
		            pid == checked || (parent && !parent->is_refused) || crew->is_leaving);
	}
	/* Only a program that has just been executed waits to be greeted. */
	struct crew_member *member = crew_find(crew, pid);
	if (member && member->slot == slot && member->put_off_ns && pid != checked &&
	    !procfs_forked_from(pid))
		member->is_held = true;
	else
		let_start(process, crew->serials[slot]);
}

static void tend_held(struct recruiter *recruiter, struct crew_member *member)
{
	struct crew *crew = recruiter->crew;
	crew_patch(crew);
	if (crew_awaits_patches(member, HOLD_MAX_NS))
		return;
	if (member->put_off_ns)
		warnings_add(&crew->warnings,
		             "%s could not be stopped for its patches as it started, so its first "
		             "calls were missed",
		             member->service->text);
	member->is_held = false;
	let_start(&region_of(recruiter)->shared->processes[member->slot], member->serial);
}

static void greet_all(struct recruiter *recruiter, pid_t checked)
{
	struct wire_region *shared = region_of(recruiter)->shared;
	uint32_t serials_used = wire_load(&shared->serials_used);
	if (serials_used == recruiter->serials_seen)
		return;
	recruiter->serials_seen = serials_used;
	recruiter->greeted_ns = monotonic_ns();
	for (uint32_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		uint32_t serial = wire_load(&shared->processes[slot].serial);
		if (!serial && wire_load(&shared->processes[slot].pid))
			recruiter->serials_seen = serials_used - 1; /* it is still signing in */
		if (!serial || serial == recruiter->crew->serials[slot])
			continue;
		recruiter->crew->serials[slot] = serial;
		greet_slot(recruiter, slot, checked);
	}
}

void recruiter_greet(struct recruiter *recruiter)
{
	greet_all(recruiter, 0);
}

static int check(struct recruiter *recruiter, pid_t pid, struct error *err)
{
	check_list checks = { 0 };
	checkup_process(pid, recruiter->crew->modules, false, &checks);
	int rc = 0;
	vec_for_each(each, &checks) {
		if (each->outcome == CHECK_REFUSED && !rc)
			rc = error_set(err, -EPERM, "%s %s", each->finding, each->advice);
		else if (each->outcome == CHECK_LIMITED)
			warnings_add(&recruiter->crew->warnings, "%s: %s %s", procfs_name(pid).text,
			             each->finding, each->advice);
	}
	vec_free(&checks);
	return rc;
}

static int inject(struct recruiter *recruiter, pid_t pid, enum injection_cause cause,
                  int64_t patience_ns, struct error *err)
{
	struct crew *crew = recruiter->crew;
	int rc = 0;
	if (recruiter->library_fd <= 0)
		rc = agent_library_open(crew->options->library, &recruiter->library_fd, err);
	struct target *target = NULL;
	if (!rc)
		rc = target_open(pid, crew->modules, &target, err);
	if (rc)
		return rc;

	attendance_begin_injection(&crew->attendance, target, cause);
	addresses_note_listeners(pid, &region_of(recruiter)->shared->flows);
	int64_t deadline_ns = monotonic_ns() + patience_ns;
	for (;;) {
		rc = agent_inject(target, recruiter->library_fd, region_of(recruiter)->fd, err);
		if ((rc != -EAGAIN && rc != -EBUSY) || monotonic_ns() >= deadline_ns)
			break;
		usleep(RETRY_PAUSE_US);
	}
	if (rc)
		attendance_fail_injection(&crew->attendance, target, err->message);
	crew->longest_pause_ns = MAX(crew->longest_pause_ns, target->longest_pause_ns);
	target_close(target);
	greet_all(recruiter, pid);
	return rc;
}

static void warn_of_stranger(struct crew *crew, pid_t pid, const struct error *err)
{
	bool has_traced_twin = crew_has_hooked(crew, symbol_of(procfs_name(pid).text));
	warnings_add(&crew->warnings, "%s%s is not traced: %s",
	             has_traced_twin ? "one process of " : "", procfs_name(pid).text, err->message);
}

static void try_stranger(struct recruiter *recruiter, pid_t pid, enum injection_cause cause,
                         uint32_t first_scan)
{
	uint64_t program = procfs_program_id(pid);
	if (!program || pid == getpid() || crew_find(recruiter->crew, pid) || dismissals_cover(pid))
		return;
	uint32_t scans = map_get_or_add(&recruiter->strangers, pid, program, 0) + 1;
	map_set(&recruiter->strangers, pid, program, MIN(scans, SCANS_MAX));
	if (scans < first_scan || scans > SCANS_MAX)
		return;

	struct error err;
	int64_t patience_ns = first_scan == 1 && scans == 1 ? FIRST_TRY_PATIENCE_NS : 0;
	int rc = check(recruiter, pid, &err) ?: inject(recruiter, pid, cause, patience_ns, &err);
	if ((rc == -EAGAIN || rc == -EBUSY) && scans < SCANS_MAX)
		return;
	map_set(&recruiter->strangers, pid, program, SCANS_MAX);
	if (rc && procfs_program_id(pid) == program)
		warn_of_stranger(recruiter->crew, pid, &err);
}

static bool is_keeper(const struct recruiter *recruiter, pid_t pid)
{
	vec_for_each(root, &recruiter->roots) {
		if (root->pid == pid && !root->is_traced)
			return true;
	}
	return false;
}

static void scan_family(struct recruiter *recruiter, uint32_t first_scan)
{
	pid_list family = list_family(recruiter);
	vec_for_each(pid, &family) {
		const struct native_options *options = recruiter->crew->options;
		if (!is_keeper(recruiter, *pid) &&
		    (!options->is_in_fleet || procfs_is_named(*pid, &options->spread_to)))
			try_stranger(recruiter, *pid, INJECTION_DESCENDANT, first_scan);
	}
	vec_free(&family);
}

static bool shares_network_with_crew(const struct crew *crew, pid_t pid)
{
	uint64_t network = procfs_namespace(pid, "net");
	vec_for_each(member, &crew->members) {
		if (!member->ended_ns && procfs_namespace(member->target->pid, "net") == network)
			return true;
	}
	return false;
}

static void scan_peers(struct recruiter *recruiter)
{
	struct crew *crew = recruiter->crew;
	pid_list named = procfs_list_named(&crew->options->spread_to);
	vec_for_each(pid, &named) {
		if (crew_find(crew, *pid) ||
		    !addresses_is_destination(*pid, shares_network_with_crew(crew, *pid),
		                              &region_of(recruiter)->shared->flows))
			continue;
		try_stranger(recruiter, *pid, INJECTION_PEER, 1);
	}
	vec_free(&named);
}

static size_t count_destinations(const struct recruiter *recruiter)
{
	size_t count = 0;
	for (size_t i = 0; i < WIRE_DESTINATIONS; i++)
		count += wire_load(&region_of(recruiter)->shared->flows.destinations[i]) != 0;
	return count;
}

void recruiter_scan(struct recruiter *recruiter)
{
	vec_for_each(member, &recruiter->crew->members) {
		if (member->is_held && !member->ended_ns)
			tend_held(recruiter, member);
	}
	bool is_due = monotonic_ns() - recruiter->scanned_ns >= SCAN_INTERVAL_NS;
	size_t destinations =
		recruiter->crew->options->spread_to.count ? count_destinations(recruiter) : 0;
	if (is_due)
		scan_family(recruiter, SCANS_BEFORE_INJECTION);
	if (destinations && (is_due || destinations != recruiter->destination_count))
		scan_peers(recruiter);
	recruiter->destination_count = destinations;
	if (is_due)
		recruiter->scanned_ns = monotonic_ns();
}

static int enter_named(struct recruiter *recruiter, pid_t pid, struct error *err)
{
	add_root(recruiter, pid, true);
	if (crew_find(recruiter->crew, pid))
		return 0;
	return inject(recruiter, pid, INJECTION_NAMED, ATTACH_PATIENCE_NS, err);
}

/* Whoever reads "attached" takes it that the next request is seen. */
static void await_patches(struct crew *crew)
{
	vec_for_each(member, &crew->members) {
		while (crew_awaits_patches(member, HOLD_MAX_NS)) {
			usleep(RETRY_PAUSE_US);
			crew_patch(crew);
		}
	}
}

int recruiter_attach(struct recruiter *recruiter, const pid_t *pids, size_t count,
                     struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		int rc = check(recruiter, pids[i], err);
		if (rc)
			return error_wrap(err, rc, "cannot attach to %d", pids[i]);
	}
	for (size_t i = 0; i < count; i++) {
		int rc = enter_named(recruiter, pids[i], err);
		if (rc)
			return error_wrap(err, rc, "cannot attach to %d", pids[i]);
	}
	scan_family(recruiter, 1);
	await_patches(recruiter->crew);
	return 0;
}
