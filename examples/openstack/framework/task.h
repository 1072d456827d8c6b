/* Work on another thread that stays part of the request. */
#pragma once

#include <pthread.h>
#include <pythia/pythia.h>

#include "request.h"

typedef bool request_handler(const struct request *request); /* false if it failed */

struct task {
	request_handler *run;
	struct request request;
	struct pythia_context context;
	pthread_t thread;
	bool succeeded;
};

/* Forks a branch. The task must stay in place until task_join() has returned its result. */
void task_fork(struct task *task, request_handler *run, const struct request *request);
bool task_join(struct task *task);

/* Starts work that nobody waits for. */
void task_detach(request_handler *run, const struct request *request);

/* A thread that belongs to no request, and that nobody joins. */
void thread_detach(void *(*run)(void *), void *argument);
