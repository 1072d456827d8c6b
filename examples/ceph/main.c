/* The launcher, which also plays the users. When one process ends, its sockets end the others. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <pythia/pythia.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "disk.h"
#include "options.h"
#include "tiers.h"

#define USER_COUNT 4

/* Of this process. */
static struct lane lanes[USER_COUNT];
static void (*run_tier)(const struct lane *lane) = user_run;

static void close_if_open(int socket)
{
	if (socket >= 0)
		close(socket);
}

/* Forks the tier behind this one. Like fork(), it returns in both; it is true in the new one. */
static bool fork_next_tier(const char *name, void (*run)(const struct lane *lane))
{
	int pairs[USER_COUNT][2];
	for (size_t i = 0; i < USER_COUNT; i++) {
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]))
			err(EXIT_FAILURE, "cannot connect to %s", name);
	}
	pid_t child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "cannot start %s", name);
	if (child) {
		for (size_t i = 0; i < USER_COUNT; i++) {
			lanes[i].back = pairs[i][0];
			close(pairs[i][1]);
		}
		return false;
	}

	for (size_t i = 0; i < USER_COUNT; i++) {
		close_if_open(lanes[i].front);
		lanes[i].front = pairs[i][1];
		close(pairs[i][0]);
	}
	prctl(PR_SET_NAME, name);
	pythia_set_service(name);
	run_tier = run;
	return true;
}

static void *run_lane(void *lane)
{
	run_tier(lane);
	return NULL;
}

static void run_lanes(void)
{
	pthread_t threads[USER_COUNT];
	for (size_t i = 0; i < USER_COUNT; i++) {
		errno = pthread_create(&threads[i], NULL, run_lane, &lanes[i]);
		if (errno)
			err(EXIT_FAILURE, "cannot start a thread");
	}
	for (size_t i = 0; i < USER_COUNT; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argc, argv);
	disk_create(options.folder, options.stripe_bytes);
	for (unsigned user = 0; user < USER_COUNT; user++)
		lanes[user] = (struct lane){ .user = user, .front = -1, .back = -1 };

	if (fork_next_tier("gateway", gateway_run))
		fork_next_tier("storage", storage_run);
	run_lanes();
	if (run_tier == user_run)
		errx(EXIT_FAILURE, "the store has stopped answering");
	return EXIT_SUCCESS;
}
