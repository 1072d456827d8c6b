#include "server/metrics.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/units.h"
#include "base/vec.h"

struct metric {
	const char *name, *help, *type;
	_Atomic double value;
};

struct metrics {
	pthread_mutex_t lock;
	VEC(struct metric *) list; /* by name, so that each family is together */
	struct arena arena;
};

struct metrics *metrics_new(void)
{
	struct metrics *metrics = NEW(struct metrics, 1);
	pthread_mutex_init(&metrics->lock, NULL);
	return metrics;
}

void metrics_free(struct metrics *metrics)
{
	if (!metrics)
		return;
	vec_free(&metrics->list);
	arena_free(&metrics->arena);
	free(metrics);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(struct metric *const *)a)->name, (*(struct metric *const *)b)->name);
}

static struct metric *find_or_add(struct metrics *metrics, const char *name, const char *help,
                                  const char *type)
{
	pthread_mutex_lock(&metrics->lock);
	struct metric *metric = NULL;
	vec_for_each(known, &metrics->list) {
		if (strcmp((*known)->name, name) == 0)
			metric = *known;
	}
	if (!metric) {
		metric = ARENA_NEW(&metrics->arena, struct metric, 1);
		metric->name = arena_string(&metrics->arena, slice_of(name));
		metric->help = arena_string(&metrics->arena, slice_of(help));
		metric->type = type;
		vec_push(&metrics->list, metric);
		vec_sort(&metrics->list, compare_names);
	}
	pthread_mutex_unlock(&metrics->lock);
	return metric;
}

struct metric *metrics_counter(struct metrics *metrics, const char *name, const char *help)
{
	return find_or_add(metrics, name, help, "counter");
}

struct metric *metrics_gauge(struct metrics *metrics, const char *name, const char *help)
{
	return find_or_add(metrics, name, help, "gauge");
}

void metric_add(struct metric *metric, double amount)
{
	double seen = metric->value;
	while (!atomic_compare_exchange_weak(&metric->value, &seen, seen + amount))
		continue;
}

void metric_set(struct metric *metric, double value)
{
	metric->value = value;
}

void metrics_write(struct metrics *metrics, FILE *out)
{
	pthread_mutex_lock(&metrics->lock);
	struct slice previous = { 0 };
	vec_for_each(entry, &metrics->list) {
		const struct metric *metric = *entry;
		struct slice family = { metric->name, strcspn(metric->name, "{") };
		if (!slice_equals(family, previous)) {
			fprintf(out, "# HELP %.*s %s\n", SLICE_ARGS(family), metric->help);
			fprintf(out, "# TYPE %.*s %s\n", SLICE_ARGS(family), metric->type);
		}
		fprintf(out, "%s %s\n", metric->name, real_text(metric->value).text);
		previous = family;
	}
	pthread_mutex_unlock(&metrics->lock);
}
