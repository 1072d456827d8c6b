#include "node/native/stalls/spinners.h"

#include "inject/proc.h"
#include "node/native/addresses.h"
#include "node/procfs.h"

#define SPIN_NS (4 * NS_PER_S)
#define LOOK_INTERVAL_NS (500 * NS_PER_MS)
#define INTERVAL_IN_LOOKS 200 /* for processes with very many threads */
#define PEERS_SAMPLED_MAX 8

struct look {
	const struct overdue *overdue;
	const struct crew_member *member;
	const runner_list *before;
	straggler_list *stragglers;
};

void spinners_free(struct spinners *spinners)
{
	vec_free(&spinners->runners);
}

/* The kernel counts no send() or recv(), but the agent has seen those of requests. */
static uint64_t activity_of(pid_t pid, pid_t tid, const struct post *post)
{
	uint64_t activity = hash_pair(proc_number(pid, tid, "io", "syscr:", 0),
	                              proc_number(pid, tid, "io", "syscw:", 0));
	if (!post)
		return activity;
	uint64_t recorded = stay_is_in_request(&post->stay) ? 0 : wire_load(&post->ring->head);
	return hash_pair(activity, hash_pair(post->since_ns, recorded));
}

static bool has_spun(const struct runner *before, const struct runner *now)
{
	bool was_stopped = before->patches != now->patches ||
	                   (before->straggler && before->straggler->tries != before->tries);
	return before->activity == now->activity && (was_stopped || before->sleeps == now->sleeps);
}

static const struct function *thread_function_of(struct target *target, pid_t tid)
{
	struct stack stack;
	return !tid || stack_sample(target, tid, NULL, NULL, &stack)
	               ? NULL
	               : stack_thread_function(target, &stack);
}

/* Whether its thread began in the same function as one that has been in a request. */
static bool is_like_servers(const struct look *look, pid_t tid)
{
	struct target *target = look->member->target;
	const struct function *own = thread_function_of(target, tid);
	size_t sampled = 0;
	for (size_t i = 0; own && i < WIRE_RINGS && sampled < PEERS_SAMPLED_MAX; i++) {
		const struct post *peer = &look->overdue->posts[i];
		if (!peer->ring || peer->pid != target->pid || peer->stay.origin.fd == FLOW_OF_TASK)
			continue;
		sampled++;
		if (thread_function_of(target, procfs_find_thread(peer->pid, peer->own_tid)) == own)
			return true;
	}
	return false;
}

static void name_straggler(const struct look *look, struct runner *runner, const struct post *post)
{
	runner->is_dismissed = !addresses_has_listener(runner->pid);
	if (runner->is_dismissed)
		return;
	runner->straggler = NEW(struct straggler, 1);
	*runner->straggler = (struct straggler){
		.pid = runner->pid,
		.tid = runner->tid,
		.type.service = look->member->service,
		.sign = is_like_servers(look, runner->tid) ? STALL_AMONG_SERVERS : STALL_ALONE,
		.since_ns = runner->since_ns,
	};
	if (post) {
		runner->straggler->ring = post->ring;
		runner->straggler->stay = post->stay;
	}
	runner->sleeps = thread_sleeps(runner->pid, runner->tid);
	vec_push(look->stragglers, runner->straggler);
}

static void update_straggler(const struct runner *runner, uint64_t answers)
{
	struct straggler *straggler = runner->straggler;
	straggler->seen_ns = monotonic_ns();
	if (straggler->sign != STALL_AMONG_SERVERS)
		straggler->sign = answers == runner->answers ? STALL_NO_ANSWERS : STALL_ALONE;
}

static struct runner *find_runner(const runner_list *runners, pid_t tid)
{
	vec_for_each(runner, runners) {
		if (runner->tid == tid)
			return runner;
	}
	return NULL;
}

static void look_at_thread(const struct look *look, pid_t tid, runner_list *runners)
{
	const struct crew_member *member = look->member;
	pid_t pid = member->target->pid;
	struct proc_stat stat;
	if (proc_stat(pid, tid, &stat) || stat.state != 'R')
		return;
	const struct post *post = overdue_post_of(look->overdue, pid, tid);
	if (post && stay_owes_answer(&post->stay))
		return;

	uint64_t answers = norms_count(&look->overdue->norms, member->service);
	struct runner runner = {
		.pid = pid,
		.tid = tid,
		.activity = activity_of(pid, tid, post),
		.sleeps = thread_sleeps(pid, tid),
		.patches = hash_pair(member->modules_revision, member->probes_revision),
		.answers = answers,
		.since_ns = monotonic_ns(),
	};
	struct runner *before = find_runner(look->before, tid);
	if (before && has_spun(before, &runner)) {
		runner.answers = before->answers;
		runner.since_ns = before->since_ns;
		runner.is_dismissed = before->is_dismissed;
		runner.straggler = before->straggler;
		before->straggler = NULL;
	}
	if (!runner.straggler && !runner.is_dismissed &&
	    monotonic_ns() - runner.since_ns >= SPIN_NS)
		name_straggler(look, &runner, post);
	if (runner.straggler) {
		runner.tries = runner.straggler->tries;
		update_straggler(&runner, answers);
	}
	vec_push(runners, runner);
}

static void end_spins(struct crew *crew, const runner_list *runners)
{
	vec_for_each(runner, runners) {
		if (runner->straggler && crew_find_living(crew, runner->pid))
			runner->straggler->has_ended = true;
	}
}

void spinners_look(struct spinners *spinners, struct crew *crew, const struct overdue *overdue,
                   straggler_list *stragglers)
{
	int64_t start_ns = monotonic_ns();
	if (start_ns < spinners->due_ns)
		return;
	int64_t start_cpu_ns = thread_cpu_ns();
	runner_list runners = { 0 };
	tid_list threads = { 0 };
	vec_for_each(member, &crew->members) {
		if (member->ended_ns || member->is_refused)
			continue;
		struct look look = { overdue, member, &spinners->runners, stragglers };
		proc_threads(member->target->pid, &threads);
		vec_for_each(tid, &threads)
			look_at_thread(&look, *tid, &runners);
	}
	vec_free(&threads);
	end_spins(crew, &spinners->runners);
	vec_free(&spinners->runners);
	spinners->runners = runners;

	int64_t cost_ns = thread_cpu_ns() - start_cpu_ns;
	spinners->due_ns = start_ns + MAX(LOOK_INTERVAL_NS, INTERVAL_IN_LOOKS * cost_ns);
}
