/* From the system calls of followed processes to their requests, by the agent's rules: see
 * docs/no-inject.md. It does no I/O and reads no clock; one thread uses it at a time.
 *
 * Messages come in windows. Only a request that begins and ends within one becomes a trace. */
#pragma once

#include "node/kernel/bpf/messages.h"
#include "node/outside/requests/served.h"
#include "node/outside/requests/types.h"
#include "result/stall.h"

/* A request that a thread is in, and has not begun to answer. It outlasts a window. */
struct engagement {
	const struct symbol *type; /* NULL if there is none */
	struct trace_id trace;
	int fd;
	int64_t since_ns;
	bool was_cut;    /* its window has closed, so the thread may have gone on unseen */
	uint64_t sleeps; /* of the thread, by then */
};

struct server_thread {
	pid_t pid, tid;
	struct served *request; /* that it works for; or NULL */
	int64_t since_ns;       /* when it began to, or to work for none */
	struct engagement engagement;
	bool is_loop, is_waiting; /* it waits for events between requests; and does so now */
	bool has_served;

	int64_t called_ns; /* when it last entered a system call */
	int64_t offered;   /* the bytes of a reply that it is sending */
	int64_t seen_ns;
	uint64_t sleeps;        /* by its last stack */
	int64_t spins_since_ns; /* it has had ticks since, and no call or sleep; or 0 */

	int64_t waited_ns, turn_began_ns; /* when its last wait for events began, and ended */
	struct stint helper; /* the work of the thread that ended that wait; no tid if none did */
	int64_t helped_ns;   /* when it last ended another's */

	struct throttling {
		int64_t since_ns, total_ns; /* outside a request, since it last slept or read one */
	} throttling;

	struct lead_up lead_up;
	struct shift {
		pid_t pid, tid;
		struct period period;
		const struct symbol *type; /* NULL outside a request */
		uint64_t span;
		struct trace_id trace; /* zero if it is no trace */
		bool may_be_idle, is_cut_off, is_shared;
		struct lead_up lead_up;
	} longest_in_turn;
};

/* A request whose first reply came late. */
struct late_reply {
	struct shift shift; /* from reading to replying */
	int64_t arrived_ns;
	const struct symbol *callee;
};

/* What has come of the messages so far. The taker frees it. */
struct yield {
	served_list requests;     /* that have ended */
	VEC(struct shift) shifts; /* for a hunt: long stretches of one thing in one thread */
	VEC(struct late_reply) late_replies;
	int64_t settled_ns; /* see struct observation */
};

struct flow_counts {
	uint64_t requests, admitted;
	uint64_t cut;     /* admitted, but their window closed first */
	uint64_t dropped; /* they met a limit */
	uint64_t encrypted;
	uint64_t multiplexed;     /* connections */
	uint64_t throttled_reads; /* see throttling.h */
	int64_t longest_throttling_ns;
};

/* Set the first four, and zero the rest. */
struct flows {
	uint64_t seed;
	int64_t jiffy_ns;
	int64_t hunted_ns; /* 0 without a hunt */
	struct request_types types;

	double weight; /* of requests that begin now; 0 to admit none */
	int64_t opened_ns;
	uint64_t serial;
	struct registry threads, requests;
	struct registry callers;    /* by connection, the request that uses it */
	struct map ignored_sockets; /* by inode */
	struct map go_processes, callee_names;
	size_t admitted_count; /* of the open requests */
	struct yield yield;
	struct flow_counts counts;
};

void flows_free(struct flows *flows);
void yield_free(struct yield *yield);

void flows_note_go(struct flows *flows, pid_t pid); /* whose goroutines move between threads */
void flows_open_window(struct flows *flows, int64_t now_ns);
void flows_close_window(struct flows *flows, int64_t now_ns);
void flows_add(struct flows *flows, const struct tap_message *message, int64_t time_ns);
/* For a thread that has left this engagement unseen, or has ended in it. */
void flows_disengage(struct flows *flows, pid_t tid, int64_t since_ns);
struct yield flows_take(struct flows *flows, int64_t now_ns);
