/* A subject in a process of its own, and all that it takes to instrument it. Whatever goes wrong
 * fails the test. */
#pragma once

#include "inject/agent.h"
#include "inject/patches.h"
#include "inject/proc.h"
#include "node/region.h"
#include "support/unit.h"

#define MUST(call, err)                                                                            \
	do {                                                                                       \
		if ((call) != 0)                                                                   \
			fail_msg("%s: %s", #call, (err)->message);                                 \
	} while (0)

/* Fails the test if the condition does not come true within some seconds. */
#define AWAIT(condition)                                                                           \
	for (int64_t since_ns_ = monotonic_ns(); !(condition);)                                    \
	rig_keep_waiting(since_ns_, #condition)

typedef VEC(struct patch) patch_list;

struct rig {
	pid_t pid;
	int to_subject, from_subject;
	struct module_cache *cache;
	struct target *target;
	struct region region;
	int library_fd;
	struct error err;
};

void rig_start(struct rig *rig, const char *scene);
void rig_start_program(struct rig *rig, const char *program, const char *scene);
void rig_reopen(struct rig *rig); /* the target, as a new node would */
void rig_finish(struct rig *rig); /* the subject must end well at the end of its input */
void rig_kill(struct rig *rig, int signal, int expected_wait_status);

void rig_keep_waiting(int64_t since_ns, const char *condition);
void rig_await_answer(struct rig *rig);
void rig_ping(struct rig *rig);
bool rig_has_thread_in(const struct rig *rig, long system_call);
char rig_state(const struct rig *rig);
uint64_t rig_count_sleeps(const struct rig *rig); /* of its main thread; each stop is one */
size_t rig_count_descriptors(const struct rig *rig);

void rig_inject(struct rig *rig);
/* Each call in the program that has a window, and if asked each function's entry before them. */
patch_list rig_all_patches(const struct rig *rig, bool with_entries);
size_t rig_patch(struct rig *rig, patch_list *patches); /* how many were placed */
void rig_restore(struct rig *rig);
bool rig_code_is_original(const struct rig *rig);

/* The usual number, or what PYTHIA_TEST_ROUNDS asks for. */
size_t rig_rounds(size_t usual);
