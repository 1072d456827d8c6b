/* Starts a pool, submits a batch of jobs to it, and stops it. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "submitter.h"

#define JOBS_MAX 1000000

static const char usage[] = "usage: scheduler [--jobs N] [--lose JOB] [--stall JOB]\n"
			    "  --jobs N     submit this many jobs (120)\n"
			    "  --lose JOB   the job whose output is lost (37); 0 for none\n"
			    "  --stall JOB  the job that stalls (83); 0 for none\n";

static int *flag_target(struct batch *batch, const char *flag)
{
	if (strcmp(flag, "--jobs") == 0)
		return &batch->jobs;
	if (strcmp(flag, "--lose") == 0)
		return &batch->template_job;
	return strcmp(flag, "--stall") == 0 ? &batch->urgent_job : NULL;
}

static bool parse_flags(struct batch *batch, char **arguments)
{
	for (; *arguments; arguments += 2) {
		int *target = flag_target(batch, arguments[0]);
		if (!target || !arguments[1])
			return false;
		char *end = NULL;
		long value = strtol(arguments[1], &end, 10);
		if (end == arguments[1] || *end || value < 0 || value > JOBS_MAX)
			return false;
		*target = (int)value;
	}
	return batch->jobs > 0;
}

static void start_daemon(const char *name, void (*run)(struct pool *, const struct endpoint *),
                         struct pool *pool, const struct endpoint *own)
{
	pid_t daemon = fork();
	if (daemon < 0)
		err(1, "cannot start the %s daemon", name);
	if (daemon > 0)
		return;
	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	run(pool, own);
	exit(0);
}

static void start_pool(struct pool *pool)
{
	endpoint_open(&pool->queue, AF_INET);
	endpoint_open(&pool->matchmaker, AF_INET);
	for (int i = 0; i < SLOTS; i++)
		endpoint_open(&pool->slots[i], AF_UNIX);

	start_daemon("queue", queue_main, pool, &pool->queue);
	start_daemon("matchmaker", matchmaker_main, pool, &pool->matchmaker);
	for (int i = 0; i < SLOTS; i++)
		start_daemon("execute", execute_main, pool, &pool->slots[i]);
}

static void stop_pool(const struct pool *pool)
{
	endpoint_stop(&pool->queue);
	endpoint_stop(&pool->matchmaker);
	for (int i = 0; i < SLOTS; i++)
		endpoint_stop(&pool->slots[i]);
	while (wait(NULL) > 0)
		continue;
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "--help") == 0) {
		fputs(usage, stdout);
		return 0;
	}
	struct batch batch = { .jobs = 120, .template_job = 37, .urgent_job = 83 };
	if (!parse_flags(&batch, argv + 1)) {
		fputs(usage, stderr);
		return 2;
	}
	struct pool pool;
	start_pool(&pool);
	bool all_done = submit_batch(&pool, batch);
	stop_pool(&pool);
	return all_done ? 0 : 1;
}
