/* Starts the servers and the clients, each under a name of its own, and waits for the clients. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hbase.h"
#include "hdfs.h"
#include "mapreduce.h"

#define USAGE "usage: hadoop [ROUNDS]"
#define DEFAULT_ROUNDS "100"
#define LISTENER STDIN_FILENO /* of a server, as with inetd */
#define FILE_BYTES (1024 * MEGABYTE)

static uint64_t read_file(struct connections *connections, struct range range)
{
	return hdfs_read(connections, range, NULL, NULL);
}

static const struct client {
	const char *name;
	uint64_t (*read)(struct connections *connections, struct range range);
	uint64_t usual_bytes;
	int requests_per_round;
} clients[] = {
	{ "FSREAD4M", read_file, 4 * MEGABYTE, 8 },
	{ "FSREAD64M", read_file, 64 * MEGABYTE, 1 },
	{ "HGET", hbase_scan, 10 * KILOBYTE, 100 },
	{ "HSCAN", hbase_scan, 4 * MEGABYTE, 4 },
	{ "MRSORT", mapreduce_sort, 16 * MEGABYTE, 1 },
};

#define CLIENT_COUNT (sizeof(clients) / sizeof(*clients))

static long parse_rounds(const char *text)
{
	char *end = NULL;
	long rounds = strtol(text, &end, 10);
	if (end == text || *end || rounds < 0 || rounds > 1000000)
		errx(2, USAGE);
	return rounds;
}

static int run_client(const struct client *client, long rounds)
{
	struct connections connections = { 0 };
	unsigned seed = client->usual_bytes;
	uint64_t total = 0;
	for (long i = 0; i < rounds * client->requests_per_round; i++) {
		struct range range = { rand_r(&seed) % FILE_BYTES, client->usual_bytes / 2 };
		range.length += rand_r(&seed) % client->usual_bytes;
		total += client->read(&connections, range);
	}
	printf("%s read %" PRIu64 " bytes\n", client->name, total);
	return EXIT_SUCCESS;
}

/* By the link of that name beside this program. `listener` is -1 for a client. */
static pid_t start(const char *name, int listener, const char *rounds)
{
	char path[PATH_MAX + NAME_MAX] = "";
	if (readlink("/proc/self/exe", path, PATH_MAX - 1) <= 0)
		err(EXIT_FAILURE, "cannot find this program");
	snprintf(basename(path), NAME_MAX, "%s", name);
	pid_t pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "cannot start %s", name);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (listener >= 0)
		dup2(listener, LISTENER);
	execl(path, path, rounds, NULL);
	err(EXIT_FAILURE, "cannot start %s", path);
}

static int run_cluster(const char *rounds)
{
	int listeners[SERVER_COUNT];
	rpc_listen(listeners);
	pid_t servers[SERVER_COUNT];
	for (enum server node = 0; node < DATA_NODES; node++)
		servers[node] = start("DataNode", listeners[node], rounds);
	servers[SERVER_REGION] = start("RegionServer", listeners[SERVER_REGION], rounds);
	servers[SERVER_NODE_MANAGER] = start("NodeManager", listeners[SERVER_NODE_MANAGER], rounds);
	for (size_t i = 0; i < CLIENT_COUNT; i++)
		start(clients[i].name, -1, rounds);

	int status = 0;
	for (size_t left = CLIENT_COUNT; left && !status; left--)
		wait(&status);
	for (enum server server = 0; server < SERVER_COUNT; server++) {
		kill(servers[server], SIGTERM);
		waitpid(servers[server], NULL, 0);
	}
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	if (argc > 2)
		errx(2, USAGE);
	const char *rounds = argc == 2 ? argv[1] : DEFAULT_ROUNDS;
	long round_count = parse_rounds(rounds);
	const char *name = program_invocation_short_name;
	if (strcmp(name, "DataNode") == 0)
		hdfs_run_data_node(LISTENER);
	if (strcmp(name, "RegionServer") == 0)
		hbase_run_region_server(LISTENER);
	if (strcmp(name, "NodeManager") == 0)
		mapreduce_run_node_manager(LISTENER);
	for (const struct client *client = clients; client < clients + CLIENT_COUNT; client++) {
		if (strcmp(name, client->name) == 0)
			return run_client(client, round_count);
	}
	return run_cluster(rounds);
}
