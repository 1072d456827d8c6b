/* The hooks that carry a request into new threads, children and programs. Starting one is a
 * message, and waiting for it is the answer; one that nobody waits for stays off the critical path.
 */
#include "runtime/agent/flow.h"
#include "runtime/agent/hooks.h"
#include "runtime/agent/luggage.h"
#include "runtime/agent/mail.h"
#include "runtime/agent/timing.h"

#define LAUNCHES 256
#define TASKS_REMEMBERED 8
#define CALLERS_BYTES_MAX 65536

struct launch {
	uint32_t is_taken;
	void *(*routine)(void *);
	void *argument;
	struct flow flow;
	uint64_t parcel;
};

struct task {
	uint64_t handle; /* a pthread_t or a pid */
	uint64_t span, root;
};

static struct launch launches[LAUNCHES];
static _Thread_local __attribute__((tls_model("initial-exec"))) struct task tasks[TASKS_REMEMBERED];
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_launched;

/* The flow that the new task is to be in; zero if there is none. */
static struct flow begin_task(enum wire_builtin kind)
{
	if (!thread.origin.fd || !thread_acquire())
		return (struct flow){ 0 };
	struct flow flow = { thread.position.request, { .fd = FLOW_OF_TASK } };
	flow.origin.root = flow_begin_message(WIRE_HEADER(.flags = WIRE_PROBED, .point = kind));
	flow.request.recorded = flow.origin.root != 0;
	thread_release();
	return flow;
}

static void remember(uint64_t handle, const struct flow *flow)
{
	if (!flow->request.recorded)
		return;
	for (size_t i = TASKS_REMEMBERED - 1; i; i--)
		tasks[i] = tasks[i - 1];
	tasks[0] = (struct task){ handle, flow->origin.root, thread.origin.root };
}

static void end_task(uint64_t handle)
{
	const struct position *position = &thread.position;
	if (!position->request.recorded || !thread_acquire())
		return;
	for (struct task *task = tasks; task < tasks + TASKS_REMEMBERED; task++) {
		if (task->handle != handle || task->root != thread.origin.root)
			continue;
		flow_record_reply(&position->request, task->span, position->cursor.span,
		                  flow_ticks(&position->request));
		*task = (struct task){ 0 };
	}
	thread_release();
}

static void take_up(const struct flow *flow, uint64_t parcel)
{
	if ((!flow->origin.fd && !parcel) || !thread_acquire())
		return;
	thread.depth = 0;
	flow_switch(flow);
	luggage_receive(parcel, true);
	thread_release();
}

static uint64_t thread_key(pthread_t handle)
{
	return wire_mix(handle) + identity_serial(wire_load(process.identity));
}

static void take_back_from(pthread_t handle, bool is_wanted)
{
	if (!queries_are_installed() || !thread_acquire())
		return;
	luggage_take_back(thread_key(handle), is_wanted);
	thread_release();
}

void agent_leave_thread(void)
{
	if (is_launched)
		luggage_give_back(thread_key(pthread_self()));
}

/* The node finds a thread by its ring, and would else never sample one that records nothing. */
static void show_to_node(void)
{
	if (!thread.position.request.recorded || !thread_acquire())
		return;
	thread_restock();
	thread_release();
}

static void *run_thread(void *context)
{
	struct launch launch = *(struct launch *)context;
	wire_store(&((struct launch *)context)->is_taken, 0);
	is_launched = true;
	take_back_from(pthread_self(), false); /* of an earlier one that nobody joined */
	take_up(&launch.flow, launch.parcel);
	show_to_node();
	return launch.routine(launch.argument);
}

static struct launch *take_launch(void)
{
	bool is_followed = thread.origin.fd || queries_are_installed();
	for (size_t i = 0; is_followed && i < LAUNCHES; i++) {
		if (wire_claim(&launches[i].is_taken, 1))
			return &launches[i];
	}
	return NULL;
}

/* Anywhere else, the new thread may have freed its own handle by now. */
static bool is_on_own_stack(const pthread_t *handle)
{
	return (uintptr_t)handle - (uintptr_t)__builtin_frame_address(0) < CALLERS_BYTES_MAX;
}

int hook_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument)
{
	struct launch *launch = take_launch();
	if (!launch)
		return ORIGINAL(pthread_create)(handle, attributes, routine, argument);

	struct flow flow = begin_task(WIRE_BUILTIN_THREAD);
	*launch = (struct launch){ 1, routine, argument, flow, luggage_send() };
	int code = ORIGINAL(pthread_create)(handle, attributes, run_thread, launch);
	if (code)
		wire_store(&launch->is_taken, 0);
	else if (is_on_own_stack(handle))
		remember(*handle, &flow);
	return code;
}

int hook_pthread_join(pthread_t handle, void **result)
{
	int code = ORIGINAL(pthread_join)(handle, result);
	if (!code) {
		end_task(handle);
		take_back_from(handle, true);
	}
	return code;
}

pid_t hook_fork(void)
{
	struct flow flow = begin_task(WIRE_BUILTIN_PROCESS);
	uint64_t parcel = luggage_send();
	uint64_t start_ticks = timing_forking();
	pid_t pid = ORIGINAL(fork)();
	if (pid > 0)
		timing_forked(start_ticks);
	if (pid > 0)
		remember(pid, &flow);
	else if (pid == 0)
		take_up(&flow, parcel);
	return pid;
}

static int spawn(__typeof__(posix_spawn) *original, pid_t *out_pid, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const *arguments, char *const *environment)
{
	struct flow flow = begin_task(WIRE_BUILTIN_PROCESS);
	uint64_t outer = thread.position.cursor.span;
	thread.position.cursor.span = flow.origin.root ?: outer; /* for the child's execve() */
	pid_t pid = 0;
	int code = original(&pid, path, actions, attributes, arguments, environment);
	thread.position.cursor.span = outer;
	if (!code && out_pid)
		*out_pid = pid;
	if (!code)
		remember(pid, &flow);
	return code;
}

int hook_posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *attributes, char *const arguments[],
                     char *const environment[])
{
	return spawn(ORIGINAL(posix_spawn), pid, path, actions, attributes, arguments, environment);
}

int hook_posix_spawnp(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const arguments[],
                      char *const environment[])
{
	return spawn(ORIGINAL(posix_spawnp), pid, path, actions, attributes, arguments,
	             environment);
}

static uint64_t exec_key(void)
{
	return wire_mix(~(uint64_t)getpid());
}

/* It may run in a child of vfork(), so it writes to shared memory only. */
int hook_execve(const char *path, char *const arguments[], char *const environment[])
{
	if (!agent_may_call_system())
		return hooks_exec_unjoined(path, arguments, environment);
	if (!thread.origin.fd && !thread.weaver)
		return ORIGINAL(execve)(path, arguments, environment);
	uint64_t key = exec_key();
	uint64_t parent = thread.position.cursor.span;
	mail_post(key, flow_letter(parent), (struct message){ 0 });
	int result = ORIGINAL(execve)(path, arguments, environment);
	mail_retract(key, parent);
	return result;
}

void hooks_resume_after_exec(void)
{
	struct wire_letter letter;
	if (!mail_claim(exec_key(), false, (struct message){ 0 }, &letter))
		return;
	struct flow flow = { flow_request_of(letter.trace, letter.is_recorded),
		             { .root = letter.parent, .fd = FLOW_OF_TASK } };
	take_up(letter.fd ? &flow : &(struct flow){ 0 }, letter.parcel);
}

pid_t hook_wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
	pid_t pid = ORIGINAL(wait4)(wanted, status, options, usage);
	if (pid > 0)
		end_task(pid);
	return pid;
}
