#include "rig.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/units.h"
#include "node/native/native.h"
#include "node/program.h"
#include "node/timebase.h"
#include "support/unit.h"
#include "worker.h"

#define CONNECTIONS 2
#define PAUSE_NS (2 * NS_PER_MS)
#define PATIENCE_NS (30 * NS_PER_S)

static struct rig {
	struct collector *collector;
	struct native *native;
	struct config config;
	struct live_plane_options options;
	struct program program;
	int connections[CONNECTIONS];
	struct buffer warnings;
} rig;

static void listen_and_connect(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
	assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
	assert_int_equal(listen(listener, CONNECTIONS), 0);
	assert_int_equal(dup2(listener, LISTENER_FD), LISTENER_FD);
	close(listener);
	for (int i = 0; i < CONNECTIONS; i++) {
		int fd = rig.connections[i] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
		assert_int_equal(connect(fd, (struct sockaddr *)&address, size), 0);
	}
}

static void go_native(enum rig_mode mode)
{
	struct native_options *options = &rig.options.native;
	*options = (struct native_options){ .library = LIBRARY,
		                            .config = &rig.config,
		                            .requests_per_s = INFINITY,
		                            .has_budget = true };
	vec_push(mode == RIG_FUNCTION ? &options->requests : &options->probed_bodies,
	         SYMBOL("obey"));
	rig.native = native_new(rig.collector, options);
}

static struct observation observe(void)
{
	if (rig.native)
		native_tend(rig.native);
	assert_false(program_wait(&rig.program, PAUSE_NS));
	struct observation seen;
	collector_observe(rig.collector, false, &seen);
	if (rig.native) {
		native_observe(rig.native, &seen);
		native_apply(rig.native, NULL, 0);
	}
	return seen;
}

/* One that was executed under a filter does not wait for that. */
static bool is_worker_patched(void)
{
	struct wire_region *shared = collector_region(rig.collector)->shared;
	for (uint32_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		uint32_t serial = wire_load(&shared->processes[slot].serial);
		if (serial && wire_load(&shared->processes[slot].greeted) == serial &&
		    collector_service_of(rig.collector, slot) == SYMBOL("worker"))
			return true;
	}
	return false;
}

struct collector *rig_start(enum rig_mode mode, char *const *argv)
{
	struct error err;
	rig = (struct rig){ .config = config_default(), .options.argv = argv };
	listen_and_connect();
	assert_int_equal(collector_open(timebase_best_clock(), &rig.collector, &err), 0);
	if (mode != RIG_SDK)
		go_native(mode);
	const struct region *region = collector_region(rig.collector);
	assert_int_equal(program_start(&rig.program, &rig.options, region, &err), 0);
	if (rig.native)
		native_follow(rig.native, rig.program.keeper);
	close(LISTENER_FD);

	int64_t deadline_ns = monotonic_ns() + PATIENCE_NS;
	for (; rig.native && !is_worker_patched(); observe())
		assert_true(monotonic_ns() < deadline_ns);
	return rig.collector;
}

/* Frees them. */
static const char *text_of(struct warnings *warnings)
{
	buffer_clear(&rig.warnings);
	buffer_printf(&rig.warnings, "%s", "");
	vec_for_each(text, &warnings->texts)
		buffer_printf(&rig.warnings, "%s\n", *text);
	warnings_free(warnings);
	return rig.warnings.data;
}

const char *rig_warnings(void)
{
	struct warnings warnings = { 0 };
	collector_warn(rig.collector, true, &warnings);
	return text_of(&warnings);
}

const char *rig_native_warnings(void)
{
	struct warnings warnings = { 0 };
	native_warn(rig.native, &warnings);
	return text_of(&warnings);
}

int rig_tear_down(void **state __attribute__((unused)))
{
	if (!rig.collector)
		return 0;
	program_stop(&rig.program);
	while (!program_wait(&rig.program, PAUSE_NS))
		continue;
	for (int i = 0; i < CONNECTIONS; i++)
		close(rig.connections[i]);
	native_free(rig.native);
	collector_close(rig.collector);
	vec_free(&rig.options.native.requests);
	vec_free(&rig.options.native.probed_bodies);
	config_free(&rig.config);
	buffer_free(&rig.warnings);
	rig = (struct rig){ 0 };
	return 0;
}

void rig_send(int connection, const char *text)
{
	assert_int_equal(send(rig.connections[connection], text, strlen(text), MSG_NOSIGNAL),
	                 strlen(text));
}

struct answer rig_receive(int connection)
{
	int64_t deadline_ns = monotonic_ns() + PATIENCE_NS;
	struct observation seen = observe();
	for (; !seen.trace_count; seen = observe())
		assert_true(monotonic_ns() < deadline_ns);
	assert_int_equal(seen.trace_count, 1);

	char text[64] = "", *next = text;
	assert_true(read(rig.connections[connection], text, sizeof(text) - 1) > 0);
	struct answer answer = { .trace = seen.traces, .usage = seen.usage };
	answer.thread = strtol(next, &next, 10);
	answer.cpu_us = strtol(next, &next, 10);
	answer.runqueue_us = strtol(next, &next, 10);
	return answer;
}

struct answer rig_ask(const char *text)
{
	rig_send(0, text);
	return rig_receive(0);
}

void rig_await_records(uint64_t count)
{
	int64_t deadline_ns = monotonic_ns() + PATIENCE_NS;
	while (observe().usage.records < count)
		assert_true(monotonic_ns() < deadline_ns);
}
