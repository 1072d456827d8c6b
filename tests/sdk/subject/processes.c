/* Scenarios with other processes. */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

/* Answers with the traceparent that it would send on. */
SCENARIO(serve)
{
	PYTHIA_SERVER(request, "served", argument);
	PYTHIA_SPAN(inner, "inner");
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	pythia_traceparent(traceparent);
	answer("%s", traceparent);
}

SCENARIO(crash)
{
	PYTHIA_SERVER(request, "served", argument);
	PYTHIA_EVENT(event, "event");
	raise(SIGKILL);
}

SCENARIO(send)
{
	PYTHIA_SKELETON(request, "request");
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	pythia_traceparent(traceparent);
	answer("%s", traceparent);
}

SCENARIO(consume)
{
	PYTHIA_CONSUMER(message, "consumed", argument);
}

SCENARIO(send_and_consume)
{
	PYTHIA_SKELETON(request, "request");
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	pythia_traceparent(traceparent);
	play_consume(traceparent);
}

/* Has a new program play the scenario `argument`, as the service "backend". Like most libraries
 * that start programs, it closes the descriptors that it does not know. */
SCENARIO(call_program)
{
	PYTHIA_SKELETON(request, "request");
	PYTHIA_CLIENT(call, "call");
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	pythia_traceparent(traceparent);
	pid_t child = fork();
	if (!child) {
		closefrom(STDERR_FILENO + 1);
		setenv("OTEL_SERVICE_NAME", "backend", 1);
		execl("/proc/self/exe", "backend", argument, traceparent, NULL);
		_exit(EXIT_FAILURE);
	}
	waitpid(child, NULL, 0);
}

/* The child also leaves the scopes of its parent's spans. */
static pid_t call_child(void)
{
	PYTHIA_SKELETON(request, "request");
	PYTHIA_CLIENT(call, "call");
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	pythia_traceparent(traceparent);
	pid_t child = fork();
	if (child) {
		waitpid(child, NULL, 0);
		PYTHIA_EVENT(event, "event");
	} else {
		pythia_set_service("worker");
		play_serve(traceparent);
	}
	return child;
}

SCENARIO(call_child)
{
	if (!call_child())
		_exit(0);
}

/* With the argument "raw", the child is made without the C library and its fork handlers. */
SCENARIO(serve_on_both_sides_of_fork)
{
	play_serve(NULL);
	pid_t child = argument ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
	play_serve(NULL);
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
}
