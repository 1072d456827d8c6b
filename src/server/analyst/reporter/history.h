/* When each finding began and ended. Evidence comes and goes with the sample, so a finding has
 * ended only when it has stayed away for a while, and one that soon returns never ended. Times are
 * Unix times, of the reports. */
#pragma once

#include <stdio.h>

#include "base/units.h"
#include "result/report.h"
#include "store/store.h"

#define HISTORY_DOCUMENT "findings" /* in the store */

#define HISTORY_ABSENCE_NS (10 * NS_PER_S)
#define HISTORY_RETURN_NS (60 * NS_PER_S)
#define HISTORY_EPISODES_MAX 500

struct episode {
	uint32_t id;
	int64_t began_ns, ended_ns;
	int64_t missed_ns; /* by the first of the reports that have lacked it since; or 0 */
	size_t rank;       /* in the last that had it */
	struct trace_id examples[FINDING_EXAMPLES_MAX]; /* zero where it has fewer */
	struct buffer members;                          /* of its JSON object, as last reported */
};

/* A zeroed one is empty and ready. */
struct history {
	VEC(struct episode) episodes; /* those that go on, by rank; then the others, latest first */
	bool has_news;                /* a beginning or an end, since it was saved */
	bool is_changed;              /* in any way */
};

/* Takes in a new report's findings, and tells each when it began. */
void history_update(struct history *history, finding_list *findings, int64_t now_ns);
void history_write_json(FILE *out, const struct history *history);
void history_free(struct history *history);

/* In history_file.c. Lines that cannot be read are left out, and counted. */
int history_load(struct history *history, struct store *store, size_t *unreadable,
                 struct error *err);
int history_save(struct history *history, struct store *store, struct error *err);
/* Keeps the examples from being dropped: all, or only those of the findings that go on. */
int history_cite(const struct history *history, struct store *store, bool all, struct error *err);
