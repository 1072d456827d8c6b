/* An execute daemon has one slot. For each EXECUTE it forks a starter, and passes the job on. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pool.h"

static int run_in_starter(struct pool *pool, const struct job *job)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return FAILED;
	pid_t starter = fork();
	if (starter == 0) {
		prctl(PR_SET_NAME, "starter");
		close(ends[0]);
		starter_main(pool, ends[1]);
		exit(0);
	}
	close(ends[1]);

	struct message request;
	job_format(job, "START", &request);
	int output_bytes = message_call(ends[0], &request);
	close(ends[0]);
	if (starter > 0)
		waitpid(starter, NULL, 0);
	return output_bytes;
}

static int handle_execute_request(const struct message *request, void *pool)
{
	struct job job;
	return job_parse(&job, request) ? run_in_starter(pool, &job) : FAILED;
}

void execute_main(struct pool *pool, const struct endpoint *own)
{
	endpoint_serve(own, handle_execute_request, pool);
}
