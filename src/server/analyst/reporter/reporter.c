#include "server/analyst/reporter/reporter.h"

#include "base/clock.h"
#include "base/log.h"
#include "report/render.h"
#include "server/analyst/bookmark.h"
#include "server/analyst/reporter/assessment.h"
#include "server/analyst/reporter/history.h"
#include "server/analyst/trouble.h"
#include "server/analyst/window.h"

/* It rests for some times as long as a report took, within these bounds. */
#define REST_MIN_NS NS_PER_S
#define REST_MAX_NS (4 * NS_PER_S)
#define REST_PER_WORK 6
#define SAVE_EVERY_NS (30 * NS_PER_S)
#define CITE_ALL_EVERY_NS (300 * NS_PER_S)
#define FIRST_REPORT_PATIENCE_NS (5 * NS_PER_S)

struct reporter {
	struct server *server;
	struct store *store;
	struct settings *settings;
	analyst_amend *amend;
	void *amend_context;
	bool has_author; /* the amendment is the whole report */

	struct window window;
	struct choice choice;
	struct shelf shelf;
	struct assessment assessment;
	uint64_t assessed_version; /* of the choice and the configuration; 0 before the first */
	struct history history;
	bool has_history;
	int64_t started_ns, saved_ns, cited_all_ns; /* Unix times */

	pthread_mutex_t lock;
	struct buffer published[PUBLICATION_COUNT];
	struct metric *reports, *findings, *fetched, *seconds;
};

static int load_history(struct reporter *reporter, struct error *err)
{
	size_t unreadable = 0;
	int rc = history_load(&reporter->history, reporter->store, &unreadable, err);
	if (unreadable)
		log_line("%zu lines of the findings' history are damaged, and left out",
		         unreadable);
	reporter->has_history = !rc;
	return rc;
}

static int assess(struct reporter *reporter, const struct config *config, uint64_t config_version,
                  struct error *err)
{
	struct store *store = reporter->store;
	int64_t length_ns = server_options(reporter->server)->window_ns;
	int rc = window_find(store, length_ns, &reporter->window, err);
	rc = rc ?: choice_renew(&reporter->choice, store, reporter->window.range, err);
	uint64_t version = hash_pair(reporter->choice.version, config_version) | 1;
	if (rc || version == reporter->assessed_version)
		return rc;
	rc = shelf_restock(&reporter->shelf, store, &reporter->choice, err);
	if (rc)
		return rc;
	assessment_free(&reporter->assessment);
	assessment_make(&reporter->assessment, &reporter->choice, &reporter->shelf, config);
	reporter->assessed_version = version;
	return 0;
}

static int look(struct reporter *reporter, struct warnings *warnings, struct error *err)
{
	int rc = reporter->has_history ? 0 : load_history(reporter, err);
	if (rc || reporter->has_author)
		return rc;
	if (settings_reload(reporter->settings, err))
		warnings_add(warnings, "%s", err->message);
	const struct held_config *held = settings_hold(reporter->settings);
	rc = assess(reporter, &held->config, held->version, err);
	analyst_config_release(held);
	return rc ?: bookmarks_warn(reporter->store, reporter->started_ns, warnings, err);
}

/* Examples are cited before anybody is told of them. */
static int remember(struct reporter *reporter, struct report *report, struct error *err)
{
	struct history *history = &reporter->history;
	int64_t now_ns = report->window.reported_ns;
	bool was_changed = history->is_changed;
	history->is_changed = false;
	history_update(history, &report->findings, now_ns);

	int rc = 0;
	bool cites_all = now_ns - reporter->cited_all_ns >= CITE_ALL_EVERY_NS;
	if (cites_all || history->is_changed || history->has_news)
		rc = history_cite(history, reporter->store, cites_all, err);
	if (cites_all && !rc)
		reporter->cited_all_ns = now_ns;
	history->is_changed |= was_changed;
	if (history->has_news ||
	    (history->is_changed && now_ns - reporter->saved_ns >= SAVE_EVERY_NS)) {
		reporter->saved_ns = now_ns;
		rc = history_save(history, reporter->store, err) ?: rc;
	}
	return rc;
}

static void publish(struct reporter *reporter, const struct report *report)
{
	struct buffer fresh[PUBLICATION_COUNT] = { 0 };
	FILE *out = buffer_open(&fresh[PUBLICATION_REPORT]);
	report_write_json(out, report);
	fclose(out);
	out = buffer_open(&fresh[PUBLICATION_FINDINGS]);
	history_write_json(out, &reporter->history);
	fclose(out);

	pthread_mutex_lock(&reporter->lock);
	for (size_t i = 0; i < PUBLICATION_COUNT; i++) {
		buffer_free(&reporter->published[i]);
		reporter->published[i] = fresh[i];
	}
	pthread_mutex_unlock(&reporter->lock);
	metric_add(reporter->reports, 1);
	metric_set(reporter->findings, (double)report->findings.count);
	metric_set(reporter->fetched, (double)reporter->shelf.fetched_count);
}

/* While the store fails, the last diagnosis stands, and says so. */
static int report_once(struct reporter *reporter, struct error *err)
{
	struct warnings warnings = { 0 };
	int rc = look(reporter, &warnings, err);
	if (rc)
		warnings_add(&warnings, "this report is out of date: %s", err->message);
	if (reporter->assessed_version || reporter->has_author) {
		struct report report = report_copy_diagnosis(&reporter->assessment.report);
		report.window.since_ns = reporter->window.range.since_ns ?: reporter->started_ns;
		report.window.reported_ns = unix_ns();
		warnings_add_all(&report.warnings, &warnings);
		server_get_warnings(reporter->server, &report.warnings);
		if (reporter->amend)
			reporter->amend(reporter->amend_context, &report);
		rc = remember(reporter, &report, err) ?: rc;
		publish(reporter, &report);
		report_free(&report);
	}
	warnings_free(&warnings);
	return rc;
}

static void run(void *context)
{
	struct reporter *reporter = context;
	struct trouble trouble = { .task = "reporting" };
	struct error err;
	reporter->started_ns = unix_ns();
	for (int64_t rest_ns = 0; server_wait(reporter->server, rest_ns);) {
		int64_t began_ns = monotonic_ns();
		trouble_note(&trouble, report_once(reporter, &err), &err);
		int64_t took_ns = monotonic_ns() - began_ns;
		metric_add(reporter->seconds, (double)took_ns / NS_PER_S);
		rest_ns = MIN(MAX(REST_PER_WORK * took_ns, REST_MIN_NS), REST_MAX_NS);
	}
	if (reporter->history.is_changed || reporter->history.has_news)
		trouble_note(&trouble, history_save(&reporter->history, reporter->store, &err),
		             &err);
}

static void stop(void *context)
{
	struct reporter *reporter = context;
	choice_free(&reporter->choice);
	shelf_free(&reporter->shelf);
	assessment_free(&reporter->assessment);
	history_free(&reporter->history);
	for (size_t i = 0; i < PUBLICATION_COUNT; i++)
		buffer_free(&reporter->published[i]);
	pthread_mutex_destroy(&reporter->lock);
	free(reporter);
}

struct reporter *reporter_start(struct server *server, struct settings *settings)
{
	struct metrics *all = server_metrics(server);
	struct reporter *reporter = NEW(struct reporter, 1);
	reporter->server = server;
	reporter->store = server_store(server);
	reporter->settings = settings;
	pthread_mutex_init(&reporter->lock, NULL);
	reporter->reports = metrics_counter(all, "pythia_reports_total", "Reports on the window.");
	reporter->findings = metrics_gauge(all, "pythia_findings", "In the latest report.");
	reporter->fetched = metrics_counter(all, "pythia_report_fetched_traces_total",
	                                    "Traces read for reports.");
	reporter->seconds =
		metrics_counter(all, "pythia_report_seconds_total", "Time spent on reports.");
	server_add_task(server, run, reporter);
	server_at_stop(server, stop, reporter);
	return reporter;
}

void reporter_set_amend(struct reporter *reporter, analyst_amend *amend, void *context,
                        bool is_author)
{
	reporter->has_author = is_author;
	reporter->amend = amend;
	reporter->amend_context = context;
}

bool reporter_copy(struct reporter *reporter, enum publication publication, struct buffer *out)
{
	int64_t deadline_ns = monotonic_ns() + FIRST_REPORT_PATIENCE_NS;
	do {
		pthread_mutex_lock(&reporter->lock);
		struct slice text = buffer_slice(&reporter->published[publication]);
		buffer_append(out, text);
		pthread_mutex_unlock(&reporter->lock);
		if (text.length)
			return true;
	} while (monotonic_ns() < deadline_ns && server_wait(reporter->server, 10 * NS_PER_MS));
	return false;
}
