/* Scenarios on one thread. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>

#include "subject.h"

/* Answers how many variables were evaluated. */
static int serve_request(void)
{
	int evaluations = 0;
	PYTHIA_SKELETON(request, "request");
	PYTHIA_SPAN(outer, "outer");
	PYTHIA_SPAN(inner, "inner");
	PYTHIA_INT(&inner, "rows", ++evaluations);
	PYTHIA_EVENT(event, "event");
	return evaluations;
}

SCENARIO(request)
{
	answer("%d evaluated", serve_request());
}

SCENARIO(requests)
{
	int evaluations = 0;
	for (long left = strtol(argument, NULL, 10); left; left--)
		evaluations += serve_request();
	answer("%d", evaluations);
}

SCENARIO(values)
{
	PYTHIA_SKELETON(request, "request");
	PYTHIA_INT(&request, "int", INT64_MIN);
	PYTHIA_DOUBLE(&request, "double", 0.25);
	PYTHIA_EVENT(event, "event");
	PYTHIA_BOOL(&event, "bool", true);
	PYTHIA_STRING(&event, "string", argument);
	pythia_fail(&request);
}

SCENARIO(outside_a_request)
{
	int evaluations = 0;
	PYTHIA_SPAN(span, "outer");
	PYTHIA_INT(&span, "rows", ++evaluations);
	answer("%d evaluated", evaluations);
}

SCENARIO(ended_out_of_order)
{
	PYTHIA_SKELETON(request, "request");
	PYTHIA_SPAN(outer, "outer");
	PYTHIA_SPAN(inner, "inner");
	pythia_end(&outer);
	pythia_end(&inner);
	PYTHIA_EVENT(event, "event");
}

SCENARIO(jumped_out_of)
{
	static jmp_buf target;
	static struct pythia_span request, inner;
	PYTHIA_BEGIN_SKELETON(&request, "request");
	if (!setjmp(target)) {
		PYTHIA_BEGIN(&inner, "inner");
		longjmp(target, 1);
	}
	pythia_end(&request);
}

SCENARIO(plugin)
{
	PYTHIA_SKELETON(request, "request");
	void *plugin = dlopen(PLUGIN_PATH, RTLD_NOW);
	if (!plugin)
		abort();
	void (*work)(void) = dlsym(plugin, "plugin_work");
	work();
	dlclose(plugin);
}

SCENARIO(flood)
{
	PYTHIA_SKELETON(request, "request");
	for (long left = strtol(argument, NULL, 10); left; left--) {
		PYTHIA_EVENT(event, "event");
	}
}
