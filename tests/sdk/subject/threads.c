/* Scenarios that move a request between threads, or several requests on one. */
#include <pthread.h>
#include <stdlib.h>

#include "subject.h"

#define BRANCHES 3

static void *work_in(void *context)
{
	pythia_enter(context);
	PYTHIA_SPAN(span, "branch");
	PYTHIA_EVENT(event, "event");
	pythia_end(&span);
	pythia_leave(context);
	return NULL;
}

static pthread_t start_branch(struct pythia_context *context)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, work_in, context))
		abort();
	return thread;
}

SCENARIO(fork_and_join)
{
	PYTHIA_SKELETON(request, "request");
	PYTHIA_SPAN(outer, "outer");
	struct pythia_context contexts[BRANCHES];
	pthread_t threads[BRANCHES];
	for (int i = 0; i < BRANCHES; i++) {
		pythia_fork(&contexts[i]);
		threads[i] = start_branch(&contexts[i]);
	}
	for (int i = 0; i < BRANCHES; i++) {
		pthread_join(threads[i], NULL);
		pythia_join(&contexts[i]);
	}
}

SCENARIO(detach)
{
	struct pythia_context context;
	PYTHIA_SKELETON(request, "request");
	pythia_detach(&context);
	pythia_end(&request);
	pthread_join(start_branch(&context), NULL);
}

SCENARIO(thread_per_request)
{
	for (long left = strtol(argument, NULL, 10); left; left--) {
		struct pythia_context context;
		PYTHIA_SKELETON(request, "request");
		pythia_fork(&context);
		pthread_join(start_branch(&context), NULL);
		pythia_join(&context);
	}
}

SCENARIO(event_loop)
{
	struct {
		struct pythia_context context;
		struct pythia_span request;
	} connections[2] = { 0 };
	for (int i = 0; i < 2; i++) {
		pythia_enter(&connections[i].context);
		PYTHIA_BEGIN_SERVER(&connections[i].request, "served", NULL);
		pythia_leave(&connections[i].context);
	}
	work_in(&connections[0].context);
	for (int i = 0; i < 2; i++) {
		pythia_enter(&connections[i].context);
		pythia_end(&connections[i].request);
		pythia_leave(&connections[i].context);
	}
}
