#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "base/memory.h"
#include "base/slice.h"

#define DEFAULT_WORKERS_MAX 16
#define WORKERS_MAX 256

struct worker {
	void (*work)(void *context, size_t worker);
	void *context;
	size_t index;
	pthread_t thread;
	bool has_thread;
};

size_t workers_count(void)
{
	const char *setting = getenv("PYTHIA_THREADS");
	int64_t wanted = 0;
	if (setting && slice_to_int(slice_of(setting), &wanted) && wanted > 0)
		return MIN(wanted, WORKERS_MAX);

	cpu_set_t usable;
	if (sched_getaffinity(0, sizeof(usable), &usable) != 0)
		return 1;
	return MIN(CPU_COUNT(&usable), DEFAULT_WORKERS_MAX);
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;
	worker->work(worker->context, worker->index);
	return NULL;
}

void workers_run(size_t count, void (*work)(void *context, size_t worker), void *context)
{
	struct worker *workers = NEW(struct worker, count);
	for (size_t i = 0; i < count; i++) {
		struct worker *worker = &workers[i];
		*worker = (struct worker){ .work = work, .context = context, .index = i };
		if (i > 0)
			worker->has_thread =
				!pthread_create(&worker->thread, NULL, worker_main, worker);
	}
	for (size_t i = 0; i < count; i++) {
		if (workers[i].has_thread)
			pthread_join(workers[i].thread, NULL);
		else
			work(context, i);
	}
	free(workers);
}

int workers_start_quiet(pthread_t *thread, void *(*run)(void *context), void *context,
                        struct error *err)
{
	sigset_t all, former;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &former);
	int code = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &former, NULL);
	return code ? error_set(err, -code, "cannot start a thread: %s", strerror(code)) : 0;
}
