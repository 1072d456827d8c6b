/* The eBPF programs, as the node holds them. Only descriptors keep them in the kernel, so they go
 * with the process, however that ends. One thread uses a tap at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "node/kernel/bpf/messages.h"
#include "node/kernel/bpf_trail.h"
#include "node/kernel/notice.h"

/* Those of --no-inject, but for TAP_FAMILY. */
#define TAP_WINDOW_SOURCES                                                                         \
	(1U << TAP_SCHEDULING | 1U << TAP_BLOCK_IO | 1U << TAP_SOCKETS | 1U << TAP_STACKS)

struct tap;

typedef void tap_receiver(void *context, const struct tap_message *message);

/* Loads them, and attaches none. The error says what is lacking, and how to get it. */
int tap_open(tap_receiver *receiver, void *context, struct tap **out, struct error *err);
/* The same for --no-inject. A thread that runs has its stack copied every `tick_ns`. */
int tap_open_outside(tap_receiver *receiver, void *context, int64_t tick_ns, struct tap **out,
                     struct error *err);
void tap_close(struct tap *tap); /* accepts NULL */

void tap_list_programs(bool is_outside, program_names *out); /* without loading any */
const char *tap_source_name(enum tap_source source);

/* Sets have a bit for each enum tap_source. */
unsigned tap_sources(const struct tap *tap); /* those that this kernel has */
int tap_attach(struct tap *tap, unsigned sources, struct error *err);
void tap_detach(struct tap *tap);
void tap_detach_sources(struct tap *tap, unsigned sources); /* that were attached last */

/* Also its children from now on, while attached. Returns whether it was not followed before. */
bool tap_follow(struct tap *tap, pid_t pid);
void tap_unfollow(struct tap *tap, pid_t pid);
/* Each process that `pythia detach` has had unfollowed, once. Any one thread may ask. */
bool tap_take_order(struct tap *tap, struct notice_order *out);

/* Receives all that was in the ring when it began, and no more than the ring can hold. */
void tap_drain(struct tap *tap);

/* Since the start, over all processors. */
struct tap_counts {
	uint64_t runs[TAP_OUTSIDE_SOURCE_COUNT], messages[TAP_OUTSIDE_SOURCE_COUNT];
	uint64_t lookups, stack_bytes; /* see struct tap_processor */
	uint64_t bytes;                /* of the messages that were received */
};

struct tap_counts tap_count(const struct tap *tap);
uint32_t tap_losses(const struct tap *tap);
