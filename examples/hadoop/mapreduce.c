#include "mapreduce.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "hdfs.h"

#define MAP_TASKS 4

/* Sorted bytes, as the count of each. */
struct counts {
	uint64_t of[256];
};

struct map_task {
	struct range split;
	struct counts counts;
	struct pythia_context branch;
	pthread_t thread;
};

static void count_bytes(void *context, const char *bytes, size_t length)
{
	struct counts *counts = context;
	for (size_t i = 0; i < length; i++)
		counts->of[(unsigned char)bytes[i]]++;
}

static void add_counts(void *context, const char *bytes, size_t length)
{
	struct counts *total = context;
	struct counts part = { 0 };
	memcpy(&part, bytes, length < sizeof(part) ? length : sizeof(part));
	for (size_t byte = 0; byte < 256; byte++)
		total->of[byte] += part.of[byte];
}

static void map(struct map_task *task)
{
	PYTHIA_SKELETON(span, "MapTask.run");
	struct connections connections = { 0 };
	hdfs_read(&connections, task->split, count_bytes, &task->counts);
	rpc_hang_up(&connections);
}

static void *run_map_task(void *context)
{
	struct map_task *task = context;
	pythia_enter(&task->branch);
	map(task);
	pythia_leave(&task->branch);
	return NULL;
}

static void run_job(struct connections *connections, const struct call *call)
{
	(void)connections;
	PYTHIA_SERVER(request, "NodeManager.runJob", call->traceparent, call->baggage);
	struct map_task tasks[MAP_TASKS] = { 0 };
	uint64_t length = call->range.length / MAP_TASKS;
	for (size_t i = 0; i < MAP_TASKS; i++) {
		tasks[i].split = (struct range){ call->range.offset + i * length, length };
		pythia_fork(&tasks[i].branch);
		if (pthread_create(&tasks[i].thread, NULL, run_map_task, &tasks[i]))
			errx(EXIT_FAILURE, "cannot start a map task");
	}
	for (struct map_task *task = tasks; task < tasks + MAP_TASKS; task++) {
		pthread_join(task->thread, NULL);
		pythia_join(&task->branch);
		rpc_send_packet(call, (const char *)&task->counts, sizeof(task->counts));
	}
	rpc_end_reply(call, &request);
}

void mapreduce_run_node_manager(int listener)
{
	rpc_serve(listener, run_job);
}

uint64_t mapreduce_sort(struct connections *connections, struct range input)
{
	PYTHIA_SKELETON(request, "ClientProtocols");
	PYTHIA_STRING(&request, "protocol", "MapReduce");
	struct counts sorted = { 0 };
	rpc_call(connections, SERVER_NODE_MANAGER, input, add_counts, &sorted);
	PYTHIA_EVENT(done, "JobComplete");
	uint64_t total = 0;
	for (size_t byte = 0; byte < 256; byte++)
		total += sorted.of[byte];
	return total;
}
