/* From one host's kernel events to those of the state machine. It follows which thread or interrupt
 * each processor is in, since most events do not say. A zeroed one is ready, given its timelines.
 */
#pragma once

#include "assemble/kernel/timelines.h"
#include "formats/ctf/kernel/meaning.h"
#include "formats/ctf/kernel/tasks.h"

#define INTERRUPT_DEPTH_MAX 4

struct cpu {
	bool is_known;
	int32_t tid;
	uint32_t depth;
	enum waker interrupts[INTERRUPT_DEPTH_MAX];
};

struct translator {
	struct timelines *timelines;
	unsigned roles;      /* a ROLE_BIT for each kind of event that was being recorded */
	bool has_old_states; /* Linux before 4.14 */

	struct tasks tasks;
	VEC(struct cpu) cpus;
	struct map inserted; /* disk requests that have yet to be issued */
	VEC(struct meaning) meanings;
	struct map meaning_by_name;
};

void translator_add(struct translator *translator, const struct ctf_event *event);
/* After a loss, what the processor was doing no longer holds. */
void translator_forget_cpu(struct translator *translator, uint32_t cpu);

/* The thread that ran as a kernel event came, or that runs now; the tid is 0 if none or unknown. */
struct task translator_task_of(struct translator *translator, const struct ctf_event *event);
struct task translator_task_on(struct translator *translator, uint32_t cpu);

void translator_free(struct translator *translator); /* but not its timelines */
