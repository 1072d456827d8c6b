/* A starter takes one job through its steps, and replies with the bytes of output that it sent. */
#include "output.h"
#include "pool.h"
#include "steps.h"

static int finish_job(const struct pool *pool, const struct job *job, int bytes)
{
	if (output_is_scratch(job->output)) {
		discard_output(job->id, bytes);
		return 0;
	}
	return transfer_output(pool, job->id, bytes) ? bytes : FAILED;
}

static int handle_start_request(const struct message *request, void *pool)
{
	struct job job;
	if (!job_parse(&job, request))
		return FAILED;
	wait_for_turn(job.id, job.niceness);
	stage_input(job.id, job.size);
	int bytes = run_program(job.id, job.kind, job.size);
	return finish_job(pool, &job, bytes);
}

void starter_main(struct pool *pool, int connection)
{
	message_answer(connection, handle_start_request, pool);
}
