#include "cli/session.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/library.h"
#include "cli/no_inject.h"
#include "cli/query_text.h"
#include "node/dismissals.h"

/* At the default budget. Each costs Pythia itself far more than it costs the program. */
#define REQUESTS_PER_S 2000
#define REQUEST_BYTES 512

static double requests_per_s_within(struct budget budget)
{
	return fmin(REQUESTS_PER_S * budget.cpu_share / BUDGET_DEFAULT.cpu_share,
	            budget.bytes_per_s / REQUEST_BYTES);
}

static struct native_options native_options_of(const struct session *session)
{
	const struct options *options = session->options;
	struct budget budget = options->budget;
	return (struct native_options){
		.library = session->library,
		.config = &session->config,
		.hunter = session->hunter,
		.requests = options->requests,
		.probed_bodies = options->probed_bodies,
		.spread_to = options->spread_to,
		.requests_per_s = requests_per_s_within(budget),
		.has_budget = !isinf(budget.cpu_share) || !isinf(budget.bytes_per_s),
	};
}

static struct outside_options outside_options_of(const struct session *session)
{
	struct budget budget = session->options->budget;
	return (struct outside_options){
		.config = &session->config,
		.hunter = session->hunter,
		.cpu_share = budget.cpu_share,
		.bytes_per_s = budget.bytes_per_s,
		.requests_per_s = requests_per_s_within(budget),
	};
}

static int parse_config(const struct session *session, struct slice text, struct config *out,
                        struct error *err)
{
	int rc = config_parse(out, text, err);
	vec_for_each(glob, &session->options->probes)
		vec_push(&out->pinned, *glob);
	out->can_hunt = options_are_live(session->options);
	out->hunted_ns = session->options->slower_than_ns;
	return rc;
}

static int load_config(struct session *session, struct error *err)
{
	const char *path = session->options->config;
	int rc = path ? config_read_file(path, &session->config_text, err) : 0;
	if (!rc)
		rc = parse_config(session, buffer_slice(&session->config_text), &session->config,
		                  err);
	return rc ? error_wrap(err, rc, "%s", path) : 0;
}

void session_reconfigure(struct session *session, struct slice text)
{
	struct config fresh = config_default();
	parse_config(session, text, &fresh, &(struct error){ 0 });
	/* Their probes are in place already. */
	struct config former = session->config;
	former.queues = fresh.queues;
	fresh.queues = session->config.queues;
	session->config = fresh;
	config_free(&former);
}

int session_prepare(struct session *session, const struct options *options, struct error *err)
{
	*session = (struct session){ .options = options, .config = config_default() };
	int rc = load_config(session, err);
	if (options->slower_than_ns)
		session->hunter = hunter_new(options->slower_than_ns, &session->config);
	session->plane = (struct live_plane_options){
		.argv = options->program,
		.pids = options->pids.items,
		.pid_count = options->pids.count,
		.queries = &session->queries,
		.no_inject = options->no_inject,
	};
	if (options->no_inject) {
		session->plane.outside = outside_options_of(session);
		return rc ?: no_inject_check_config(options, &session->config, err);
	}
	session->plane.native = native_options_of(session);
	rc = rc ?: library_find(session->library, err);
	for (size_t i = 0; !rc && i < options->queries.count; i++)
		rc = session_add_query(session, options->queries.items[i], err);
	return rc;
}

int session_add_query(struct session *session, const char *argument, struct error *err)
{
	struct query_text text;
	struct plan *plan = NULL;
	int rc = query_text_load(&text, argument, err) ?: query_text_plan(&text, NULL, &plan);
	query_text_free(&text);
	return rc ?: live_queries_add(&session->queries, plan, err);
}

int session_start(struct session *session, const char *result, struct error *err)
{
	interrupt_catch();
	int rc = live_plane_open(&session->plane, &session->live, err);
	session->start_ns = unix_ns();
	if (!rc && session->plane.pid_count)
		fprintf(stderr, "attached; %s to detach and see %s\n",
		        session->options->duration_ns ? "wait, or press Ctrl-C," : "press Ctrl-C",
		        result);
	return rc;
}

void session_advance(struct session *session, const struct observation *observation)
{
	session->elapsed_ns = MAX(observation->now_ns - session->start_ns, 0);
	for (const char *news; (news = dismissals_take_news());)
		text_print_line(stderr, "%s", news);
	int64_t duration_ns = session->options->duration_ns;
	if (interrupt_was_requested() || (duration_ns && session->elapsed_ns >= duration_ns))
		live_plane_stop(session->live);
}

void session_warn_of_names(struct session *session, const struct observation *observation,
                           struct warnings *warnings)
{
	if (!session->queries.all.count)
		return;
	struct catalogue catalogue = { 0 };
	live_plane_list_points(session->live, observation, false, &catalogue);
	vec_for_each(query, &session->queries.all) {
		struct plan *checked = NULL;
		struct query_error err;
		if (query_plan(query->plan->text, &catalogue, &checked, &err))
			warnings_add(warnings, "%s", err.cause.message);
		else
			warnings_add_all(warnings, &checked->warnings);
		plan_free(checked);
	}
	catalogue_free(&catalogue);
}

int session_conclude(struct session *session, struct warnings *warnings)
{
	struct program_exit exit = live_plane_exit(session->live);
	bool has_failed = exit.by_itself && exit.status && !interrupt_was_requested();
	if (has_failed && exit.signal)
		warnings_add(warnings, "%s was killed by signal %d (%s)", session->plane.argv[0],
		             exit.signal, strsignal(exit.signal));
	else if (has_failed)
		warnings_add(warnings, "%s exited with status %d", session->plane.argv[0],
		             exit.status);
	live_plane_warn(session->live, warnings);
	return has_failed ? exit.status : 0;
}

void session_close_plane(struct session *session)
{
	live_plane_close(session->live);
	session->live = NULL;
}

void session_close(struct session *session)
{
	session_close_plane(session);
	hunter_free(session->hunter);
	buffer_free(&session->config_text);
	live_queries_free(&session->queries);
	config_free(&session->config);
}
