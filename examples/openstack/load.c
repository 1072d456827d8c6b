#include "load.h"

#include <err.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "latencies.h"
#include "services/services.h"

#define CYCLE_S 2.0
#define MAX_UNDER_WAY 256 /* beyond this the cloud is swamped, and further requests fail */
#define DRAIN_S 2.0

/* Requests of one type that come at random, during a part of each cycle. */
struct stream {
	struct latencies *type;
	double per_s;
	double from_s, to_s;
	double next_s;
};

struct visit {
	struct latencies *type;
	struct request request;
	double due_s;
};

static struct latencies types[] = {
	{ .name = "server create" },      { .name = "server list" },   { .name = "server delete" },
	{ .name = "floating ip create" }, { .name = "volume create" },
};

static struct stream streams[] = {
	{ &types[0], .per_s = 32, .to_s = CYCLE_S },
	{ &types[0], .per_s = 300, .from_s = 0.5, .to_s = 0.6 }, /* the burst */
	{ &types[1], .per_s = 14, .to_s = CYCLE_S },
	{ &types[2], .per_s = 10, .to_s = CYCLE_S },
	{ &types[3], .per_s = 8, .to_s = CYCLE_S },
	{ &types[4], .per_s = 8, .to_s = CYCLE_S },
};

static atomic_int under_way;

static double clock_s(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* False if a signal came first. */
static bool sleep_until(double due_s, const sigset_t *stop)
{
	do {
		double left_s = fmax(due_s - clock_s(), 0);
		struct timespec left = { (time_t)left_s, (long)(fmod(left_s, 1) * 1e9) };
		if (sigtimedwait(stop, NULL, &left) > 0)
			return false;
	} while (clock_s() < due_s);
	return true;
}

static void advance(struct stream *stream)
{
	stream->next_s += 2 * drand48() / stream->per_s;
	double phase_s = fmod(stream->next_s, CYCLE_S);
	if (phase_s < stream->from_s)
		stream->next_s += stream->from_s - phase_s;
	else if (phase_s > stream->to_s)
		stream->next_s += stream->from_s - phase_s + CYCLE_S;
}

static struct stream *earliest_stream(void)
{
	struct stream *earliest = &streams[0];
	for (size_t i = 1; i < COUNT_OF(streams); i++) {
		if (streams[i].next_s < earliest->next_s)
			earliest = &streams[i];
	}
	return earliest;
}

static struct request random_request(uint32_t serial)
{
	struct request request = { .serial = serial };
	request.project = lrand48() % 12;
	request.user = lrand48() % 40;
	request.flavor = lrand48();
	request.image = lrand48();
	request.volume_gb = 1 + lrand48() % 100;
	request.page_size = 20 + lrand48() % 80;
	return request;
}

static void *make_visit(void *argument)
{
	struct visit *visit = argument;
	if (rpc_call_as_user(&api, visit->type->name, &visit->request))
		latencies_add(visit->type, (clock_s() - visit->due_s) * 1000);
	free(visit);
	under_way--;
	return NULL;
}

static void send_request(struct latencies *type, struct request request, double due_s)
{
	type->sent++;
	if (under_way >= MAX_UNDER_WAY)
		return;
	struct visit *visit = malloc(sizeof(*visit));
	if (!visit)
		err(EXIT_FAILURE, "cannot send a request");
	*visit = (struct visit){ type, request, due_s };
	under_way++;
	thread_detach(make_visit, visit);
}

static void drain(void)
{
	double deadline_s = clock_s() + DRAIN_S;
	while (under_way && clock_s() < deadline_s)
		usleep(5000);
}

void load_run(const struct options *options, const sigset_t *stop)
{
	srand48(options->seed);
	for (size_t i = 0; i < COUNT_OF(streams); i++)
		advance(&streams[i]);

	double start_s = clock_s();
	for (uint32_t serial = 0;; serial++) {
		struct stream *stream = earliest_stream();
		double due_s = start_s + stream->next_s;
		bool is_time_up = options->seconds && stream->next_s > options->seconds;
		if (is_time_up || !sleep_until(due_s, stop))
			break;
		send_request(stream->type, random_request(serial), due_s);
		advance(stream);
	}
	drain();
	if (options->summary)
		latencies_print(types, COUNT_OF(types));
}
