#include "submitter.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LATE_S 1.0

struct outcome {
	int output_bytes;
	double took_s;
};

struct submission {
	const struct pool *pool;
	struct batch batch;
	atomic_int taken;
	struct outcome *outcomes; /* one per job */
};

static struct job make_job(struct batch batch, int id)
{
	struct job job = {
		.id = id,
		.kind = id % JOB_KINDS,
		.size = 1 + id % 4,
		.niceness = id == batch.urgent_job ? -1 : id % 5 == 0,
	};
	snprintf(job.output, sizeof(job.output), "job-%d.%s", id,
	         id == batch.template_job ? "tmpl" : "out");
	return job;
}

static double now_s(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct outcome submit_job(const struct pool *pool, const struct job *job)
{
	struct message request;
	job_format(job, "SUBMIT", &request);
	double start_s = now_s();
	int output_bytes = endpoint_call(&pool->queue, &request);
	return (struct outcome){ output_bytes, now_s() - start_s };
}

static bool print_outcomes(const struct outcome *outcomes, int count)
{
	int done = 0;
	for (int i = 0; i < count; i++) {
		if (outcomes[i].output_bytes == FAILED)
			printf("job %d failed\n", i + 1);
		else if (!outcomes[i].output_bytes)
			printf("job %d left no output\n", i + 1);
		if (outcomes[i].took_s > LATE_S)
			printf("job %d took %.1f s\n", i + 1, outcomes[i].took_s);
		done += outcomes[i].output_bytes != FAILED;
	}
	printf("%d of %d jobs done\n", done, count);
	return done == count;
}

static void *run_client(void *context)
{
	struct submission *submission = context;
	for (int id = ++submission->taken; id <= submission->batch.jobs; id = ++submission->taken) {
		struct job job = make_job(submission->batch, id);
		submission->outcomes[id - 1] = submit_job(submission->pool, &job);
	}
	return NULL;
}

bool submit_batch(const struct pool *pool, struct batch batch)
{
	struct submission submission = { .pool = pool, .batch = batch };
	submission.outcomes = calloc(batch.jobs, sizeof(struct outcome));
	if (!submission.outcomes)
		err(1, "cannot submit");

	pthread_t clients[CLIENTS];
	for (int i = 0; i < CLIENTS; i++) {
		if (pthread_create(&clients[i], NULL, run_client, &submission))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < CLIENTS; i++)
		pthread_join(clients[i], NULL);

	bool all_done = print_outcomes(submission.outcomes, batch.jobs);
	free(submission.outcomes);
	return all_done;
}
