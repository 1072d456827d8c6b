/* Traces subjects/worker.c as the live plane would, with the collector in reach, and is its client.
 */
#pragma once

#include "node/collector.h"

enum rig_mode {
	RIG_SDK,      /* nothing is patched */
	RIG_SOCKETS,  /* the agent finds the requests, and probes the calls in obey() */
	RIG_FUNCTION, /* each call of obey() is a request */
};

struct answer {
	int64_t thread, cpu_us, runqueue_us; /* as the worker found them */
	const struct trace *trace;           /* valid until the next is received */
	struct plane_usage usage;
};

struct collector *rig_start(enum rig_mode mode, char *const *argv);
/* A line each. */
const char *rig_warnings(void);
const char *rig_native_warnings(void);
int rig_tear_down(void **state);

/* On one of two connections. */
void rig_send(int connection, const char *text);
struct answer rig_receive(int connection);
struct answer rig_ask(const char *text); /* both, on the first */
void rig_await_records(uint64_t count);  /* since the start */
