/* How a finding's wait is put into words. */
#include "base/units.h"
#include "report/wording.h"

#define MANY_TRANSFERS 8
#define SMALL_TRANSFER_BYTES 32768
#define SCATTERED_SHARE 0.5
#define SHOWN_SHARE_MIN 0.05
#define COMPUTING_SHARE_MIN 0.15

static const char *activity_of(enum wait_kind wait)
{
	static const char *const activities[WAIT_KIND_COUNT] = {
		[WAIT_CPU] = "computing",
		[WAIT_RUNQUEUE] = "waiting for a processor",
		[WAIT_LOCK] = "waiting for a lock",
		[WAIT_DISK] = "waiting for the disk",
		[WAIT_NETWORK] = "waiting for the network",
		[WAIT_SLEEP] = "sleeping",
		[WAIT_PAGE_FAULT] = "in page faults",
		[WAIT_THROTTLED] = "throttled by a CPU limit",
	};
	return activities[wait];
}

const char *wording_activity(const struct wait_summary *wait)
{
	return wait_is_for_child(wait) ? "waiting for a child process" : activity_of(wait->kind);
}

static bool is_many_small_scattered(const struct disk_traffic *disk)
{
	return disk->reads + disk->writes >= MANY_TRANSFERS &&
	       disk->bytes_each <= SMALL_TRANSFER_BYTES && disk->seek_share >= SCATTERED_SHARE;
}

static const char *transfers_of(const struct disk_traffic *disk)
{
	return disk->reads >= disk->writes ? "reads" : "writes";
}

void wording_wait(struct buffer *out, const struct wait_summary *wait)
{
	if (!wait->kind)
		return;
	buffer_printf(out, " That time is spent ");
	if (wait_is_for_child(wait) && wait->blocker.name) {
		buffer_printf(out, "waiting for its child process %s.", wait->blocker.name->text);
		return;
	}
	if (wait->kind == WAIT_DISK && is_many_small_scattered(&wait->disk))
		buffer_printf(out, "on many small scattered disk %s", transfers_of(&wait->disk));
	else
		buffer_printf(out, "%s", wording_activity(wait));
	if (wait->blocker.name)
		buffer_printf(out, " that %s %s", wait->blocker.name->text,
		              wait->kind == WAIT_LOCK ? "holds" : "has");
	buffer_append_char(out, '.');
}

/* Where no wait is chief, what none accounts for is a share like the others. */
static void append_lesser_shares(struct buffer *out, const struct wait_summary *wait)
{
	double shares[WAIT_KIND_COUNT] = { [WAIT_UNKNOWN] = !wait->kind };
	for (enum wait_kind other = WAIT_CPU; other < WAIT_KIND_COUNT; other++) {
		shares[other] = other == wait->kind ? 0 : wait->shares[other];
		shares[WAIT_UNKNOWN] -= wait->shares[other];
	}
	const char *rest =
		wait->is_from_metrics ? "blocked on something that only eBPF can see" : "unknown";
	for (const char *separator = wait->kind ? "; " : "";; separator = "; ") {
		enum wait_kind most = WAIT_UNKNOWN;
		for (enum wait_kind other = WAIT_CPU; other < WAIT_KIND_COUNT; other++)
			most = shares[other] > shares[most] ? other : most;
		if (shares[most] < SHOWN_SHARE_MIN)
			return;
		buffer_printf(out, "%s%s, %.0f%%", separator, most ? wait_name(most) : rest,
		              100 * shares[most]);
		shares[most] = 0;
	}
}

void wording_wait_shares(struct buffer *out, const struct wait_summary *wait)
{
	if (wait->kind) {
		buffer_printf(out, "%s", wait_name(wait->kind));
		if (wait->system_call)
			buffer_printf(out, " in %s", wait->system_call->text);
		buffer_printf(out, ", %.0f%%", 100 * wait->shares[wait->kind]);
	}
	append_lesser_shares(out, wait);
	if (wait->kind == WAIT_PAGE_FAULT && wait->page_faults >= 1)
		buffer_printf(out, "; %s faults in a slow request",
		              count_text((uint64_t)wait->page_faults).text);
}

void wording_blocker(struct buffer *out, const struct blocker *blocker)
{
	buffer_printf(out, "%s", blocker->name->text);
	if (blocker->pid)
		buffer_printf(out, " (pid %d, tid %d)", blocker->pid, blocker->tid);
	else if (blocker->tid)
		buffer_printf(out, " (tid %d)", blocker->tid);
	buffer_printf(out, ", for %.0f%% of the wait", 100 * blocker->share);
	if (blocker->wait)
		buffer_printf(out, "; it was %s", activity_of(blocker->wait));
	if (blocker->wait && blocker->operation)
		buffer_printf(out, " in %s%s", blocker->operation->text,
		              blocker->trace.text[0] ? "," : "");
	if (blocker->trace.text[0])
		buffer_printf(out, "%s in request %s", blocker->wait ? "" : "; it was",
		              blocker->trace.text);
}

void wording_disk(struct buffer *out, const struct disk_traffic *disk)
{
	if (disk->reads >= 0.05)
		buffer_printf(out, "%s reads%s", amount_text(disk->reads).text,
		              disk->writes >= 0.05 ? " and " : "");
	if (disk->writes >= 0.05 || disk->reads < 0.05)
		buffer_printf(out, "%s writes", amount_text(disk->writes).text);
	buffer_printf(out, " of %s in a slow request", bytes_text(disk->bytes_each).text);
	if (disk->seek_share > 0)
		buffer_printf(out, "; %.0f%% need a seek, of %s on average", 100 * disk->seek_share,
		              bytes_text(disk->seek_bytes).text);
}

const char *wording_layer(enum cause cause)
{
	static const char *const phrases[] = {
		[CAUSE_CODE] = "a local problem, in the code",
		[CAUSE_NEIGHBOUR] = "a system problem: a neighbour",
		[CAUSE_CPU_LIMIT] = "a system problem: the cgroup's CPU limit",
		[CAUSE_MEMORY] = "a system problem: memory",
		[CAUSE_DISK] = "a system problem: the disk",
		[CAUSE_NETWORK] = "a system problem: the network, or the peer",
		[CAUSE_CONFIGURATION] = "a system problem: more busy threads than processors",
	};
	return phrases[cause];
}

/* On a busy host, whatever computes for long also waits for long. */
static void advise_on_computing(struct buffer *out, const struct finding *finding)
{
	double share = finding->wait.shares[WAIT_CPU];
	if (share >= COMPUTING_SHARE_MIN)
		buffer_printf(out,
		              " Look into %s too: %.0f%% is its own computing, which would remain.",
		              finding->blamed.name->text, 100 * share);
}

static void advise_on_processors(struct buffer *out, const struct finding *finding)
{
	const char *service = finding->blamed.service->text;
	const struct blocker *hog = &finding->wait.blocker;
	if (!hog->name)
		buffer_printf(out, "See what else runs on the processors of %s, or give it more.",
		              service);
	else if (!hog->tid)
		buffer_printf(out,
		              "The virtual machine of %s loses its processors to others: move it, "
		              "or give it dedicated ones.",
		              service);
	else if (hog->is_neighbour)
		buffer_printf(
			out, "Move %s to other processors than those of %s, or lower its priority.",
			hog->name->text, service);
	else
		buffer_printf(out,
		              "Give %s more processors, or have fewer of its threads busy at once.",
		              service);
	advise_on_computing(out, finding);
}

static void advise_on_disk(struct buffer *out, const struct finding *finding)
{
	const struct disk_traffic *disk = &finding->wait.disk;
	const char *operation = finding->blamed.name->text;
	if (is_many_small_scattered(disk))
		buffer_printf(out,
		              "Have %s make fewer and larger %s: look at the size of its blocks or "
		              "stripes.",
		              operation, transfers_of(disk));
	else if (disk->writes > disk->reads)
		buffer_printf(out,
		              "Batch the writes of %s or take them off the request's path, and "
		              "check the disk's load.",
		              operation);
	else
		buffer_printf(out, "Cache or prefetch what %s reads, and check the disk's load.",
		              operation);
}

/* A lock's slow path is called only when it is held, so that count explains nothing. */
static bool is_contended_call(const struct finding *finding)
{
	return finding->wait.kind == WAIT_LOCK && finding->wait.blocker.name &&
	       finding->variables[0].source == VARIABLE_REPEATS && finding->bin_count &&
	       strcmp(finding->bins[0].label, "0") == 0 && !wait_is_for_child(&finding->wait);
}

bool wording_wait_next_step(struct buffer *out, const struct finding *finding)
{
	const char *operation = finding->blamed.name->text;
	const struct symbol *holder = finding->wait.blocker.name;
	size_t length = out->length;
	if (finding->wait.kind == WAIT_RUNQUEUE)
		advise_on_processors(out, finding);
	else if (finding->wait.kind == WAIT_DISK)
		advise_on_disk(out, finding);
	else if (finding->wait.kind == WAIT_THROTTLED)
		buffer_printf(out,
		              "Raise the CPU quota of the cgroup of %s (cpu.max; a container's "
		              "limits.cpu).",
		              finding->blamed.service->text);
	else if (finding->wait.kind == WAIT_PAGE_FAULT)
		buffer_printf(
			out,
			"Have %s reuse its memory, and check that the host is not short of it.",
			operation);
	else if (finding_is_explained(finding) && !is_contended_call(finding))
		return false;
	else if (wait_is_for_child(&finding->wait))
		buffer_printf(
			out,
			"Make the child process of %s quicker, or go on without waiting for it.",
			operation);
	else if (finding->wait.kind == WAIT_LOCK && holder)
		buffer_printf(out,
		              "Find the lock that %s takes, and have %s hold it for less time.",
		              operation, holder->text);
	else if (finding->wait.kind == WAIT_NETWORK)
		buffer_printf(out, "Look at the peer that %s waits for, and at the way there.",
		              operation);
	else if (finding->wait.kind == WAIT_SLEEP)
		buffer_printf(out, "Find the sleep, back-off or timeout in %s.", operation);
	else if (finding->wait.kind == WAIT_CPU && finding->kind == FINDING_VARIANCE)
		buffer_printf(out, "Look in %s for a loop whose length varies.", operation);
	return out->length > length;
}
