/* What the engineer tells Pythia: which requests should be alike, what variance is accepted, which
 * points stay on or off. docs/configuration.md describes the file. */
#pragma once

#include "base/buffer.h"
#include "base/symbol.h"
#include "base/vec.h"
#include "config/pattern.h"

#define CONFIG_BYTES_MAX ((size_t)256 * 1024)

typedef VEC(struct pattern *) pattern_list;
typedef VEC(const struct symbol *) glob_list;

/* Requests that meet it form a group of their own, apart from the rest of their type. */
struct expectation {
	const struct symbol *name; /* NULL if `by` alone names the groups */
	struct pattern *requests;  /* on the request type; NULL for all */
	pattern_list path;         /* points that the critical path passes, in this order */
	const struct symbol *by;   /* an attribute with a group per value; or NULL */
};

#define QUEUE_KEY_RETURN 6

/* Two functions by which a program hands its requests from thread to thread. A key is the
 * number of the argument that is the item, or QUEUE_KEY_RETURN. */
struct queue {
	const struct symbol *enqueue, *dequeue;
	uint8_t enqueue_key, dequeue_key;
};

struct thresholds {
	double cov;           /* from which a group's latency counts as varying */
	size_t min_requests;  /* in a group, before it is judged */
	double min_impact_ns; /* per request, for a finding */
};

struct config {
	VEC(struct expectation) expectations;
	pattern_list ignored;
	glob_list pinned, banned;
	VEC(struct queue) queues;
	struct thresholds thresholds;

	/* From the command line, and not from the file. */
	bool can_hunt;     /* the command takes --slower-than */
	int64_t hunted_ns; /* its value; or 0 */
};

struct config config_default(void);
/* Adds the file's settings to `config`, which must be freed even if this fails. */
int config_load(struct config *config, const char *path, struct error *err);
int config_parse(struct config *config, struct slice text, struct error *err); /* the same */
/* The text that config_load() would parse. */
int config_read_file(const char *path, struct buffer *text, struct error *err);
void config_free(struct config *config);

/* A pattern or glob names a point if it matches "service:name", or the name alone. */
bool pattern_names_point(const struct pattern *pattern, const struct symbol *service,
                         const struct symbol *name);
bool patterns_name_point(const pattern_list *patterns, const struct symbol *service,
                         const struct symbol *name);
bool globs_name_point(const glob_list *globs, const struct symbol *service,
                      const struct symbol *name);
