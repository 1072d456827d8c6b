#include "framework/task.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>

static pthread_t thread_start(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	errno = pthread_create(&thread, NULL, run, argument);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	return thread;
}

void thread_detach(void *(*run)(void *), void *argument)
{
	pthread_detach(thread_start(run, argument));
}

static void *run_in_context(void *argument)
{
	struct task *task = argument;
	pythia_enter(&task->context);
	task->succeeded = task->run(&task->request);
	pythia_leave(&task->context);
	return NULL;
}

void task_fork(struct task *task, request_handler *run, const struct request *request)
{
	*task = (struct task){ .run = run, .request = *request };
	pythia_fork(&task->context);
	task->thread = thread_start(run_in_context, task);
}

bool task_join(struct task *task)
{
	pthread_join(task->thread, NULL);
	pythia_join(&task->context);
	return task->succeeded;
}

static void *run_and_free(void *task)
{
	run_in_context(task);
	free(task);
	return NULL;
}

void task_detach(request_handler *run, const struct request *request)
{
	struct task *task = malloc(sizeof(*task));
	if (!task)
		err(EXIT_FAILURE, "cannot start a task");
	*task = (struct task){ .run = run, .request = *request };
	pythia_detach(&task->context);
	thread_detach(run_and_free, task);
}
