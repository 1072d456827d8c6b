/* The queue daemon sees each job through: SUBMIT from a client, then OUTPUT from its starter. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>

#include "pool.h"
#include "spool.h"

#define THREADS (2 * CLIENTS) /* a SUBMIT holds one thread while its OUTPUT needs another */

static int claim_slot(const struct pool *pool, int job_id)
{
	struct message request;
	snprintf(request.text, sizeof(request.text), "MATCH %d\n", job_id);
	int slot = endpoint_call(&pool->matchmaker, &request);
	return slot >= 0 && slot < SLOTS ? slot : FAILED;
}

static void release_slot(const struct pool *pool, int job_id, int slot)
{
	struct message request;
	snprintf(request.text, sizeof(request.text), "RELEASE %d %d\n", job_id, slot);
	if (endpoint_call(&pool->matchmaker, &request) == FAILED)
		warnx("cannot release slot %d", slot);
}

static int schedule_job(const struct pool *pool, const struct job *job)
{
	spool_log_submission(job->id);
	int slot = claim_slot(pool, job->id);
	if (slot == FAILED)
		return FAILED;

	struct message request;
	job_format(job, "EXECUTE", &request);
	int output_bytes = endpoint_call(&pool->slots[slot], &request);
	release_slot(pool, job->id, slot);
	spool_log_completion(job->id, output_bytes);
	return output_bytes;
}

static int handle_queue_request(const struct message *request, void *pool)
{
	struct job job;
	int bytes = 0;
	if (sscanf(request->text, "OUTPUT %d %d", &job.id, &bytes) == 2)
		return spool_store_output(job.id, bytes) ? bytes : FAILED;
	return job_parse(&job, request) ? schedule_job(pool, &job) : FAILED;
}

static void *serve_queue(void *context)
{
	struct pool *pool = context;
	endpoint_serve(&pool->queue, handle_queue_request, pool);
	return NULL;
}

void queue_main(struct pool *pool, const struct endpoint *own)
{
	(void)own;
	spool_open();
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&threads[i], NULL, serve_queue, pool))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}
