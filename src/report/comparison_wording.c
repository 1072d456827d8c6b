#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "report/wording.h"

/* Names the callee where there is one, since client spans are often called just "GET". */
static void append_call(struct buffer *out, struct place call)
{
	frame_describe(out, place_far_end(call));
}

static struct short_text times_text(double calls)
{
	struct short_text times = { "once" };
	if (fabs(calls - 1) >= 0.005)
		snprintf(times.text, sizeof(times.text), "%.30s times", amount_text(calls).text);
	return times;
}

static void append_new_call(struct buffer *out, const struct structure_change *change)
{
	double calls = change->calls.after / change->share.after;
	if (calls >= 1.5)
		buffer_printf(out, " makes %.0f extra calls to ", calls);
	else
		buffer_printf(out, " makes an extra call to ");
	append_call(out, change->call);
	if (change->share.after < 0.95)
		buffer_printf(out, ", in %s of requests", percent_text(change->share.after).text);
}

void wording_structure(struct buffer *out, const struct structure_change *change)
{
	frame_describe(out, change->caller);
	if (change->kind == STRUCTURE_NEW) {
		append_new_call(out, change);
		return;
	}
	buffer_printf(out,
	              change->kind == STRUCTURE_MISSING ? " leaves out its call to " : " calls ");
	append_call(out, change->call);
	if (change->kind == STRUCTURE_SERIALISED)
		buffer_printf(out, " in turn instead of in parallel");
	else if (change->kind == STRUCTURE_PARALLELISED)
		buffer_printf(out, " in parallel instead of in turn");
	else if (change->kind != STRUCTURE_MISSING)
		buffer_printf(out, " %s instead of %s", times_text(change->calls.after).text,
		              times_text(change->calls.before).text);
}

static bool is_of_slow_requests(const struct finding *finding)
{
	return isnan(finding->regression.p_value);
}

static void append_subject(struct buffer *out, const struct finding *finding)
{
	const struct regression *regression = &finding->regression;
	if (is_of_slow_requests(finding))
		buffer_printf(out, "Slow ");
	else if (regression->hit_share < 1)
		buffer_printf(out, "%s of ", percent_text(regression->hit_share).text);
	if (regression->is_pooled)
		buffer_printf(out, "%s and other requests", finding->group->text);
	else
		buffer_printf(out, "%s requests", finding->group->text);
	if (regression->condition && !is_of_slow_requests(finding))
		buffer_printf(out, " with %s", regression->condition->text);
}

static void append_places(struct buffer *out, const struct finding *finding)
{
	const struct regression *regression = &finding->regression;
	const char *service = finding->blamed.service->text;
	if (regression->extent == EXTENT_EVERYWHERE)
		buffer_printf(out, "many places, most of all in ");
	else if (regression->place_count > 1 && finding->place.callee.name)
		buffer_printf(out, "%zu links of %s, most of all in ", regression->place_count,
		              service);
	else if (regression->extent == EXTENT_SERVICE)
		buffer_printf(out, "%zu operations of %s, most of all in ", regression->place_count,
		              service);
	place_describe(out, finding->place);
}

void wording_regression_cause(struct buffer *out, const struct finding *finding)
{
	const struct regression *regression = &finding->regression;
	bool is_shift = regression->hit_share >= 1;
	struct short_text loss = duration_text(is_shift ? finding->impact_ns : regression->hit_ns);
	append_subject(out, finding);
	if (regression->structure.kind && regression->extent == EXTENT_PLACE) {
		buffer_printf(out, " take %s longer because ", loss.text);
		wording_structure(out, &regression->structure);
	} else {
		buffer_printf(out, " spend %s more in ", loss.text);
		append_places(out, finding);
		if (is_shift && regression->extent != EXTENT_EVERYWHERE)
			buffer_printf(out, "%s %s instead of %s",
			              regression->place_count > 1 ? ", which takes" : ":",
			              duration_text(regression->time_ns.after).text,
			              duration_text(regression->time_ns.before).text);
	}
	buffer_append_char(out, '.');
	wording_wait(out, &finding->wait);
}

static void advise_on_structure(struct buffer *out, const struct structure_change *change)
{
	const char *caller = change->caller.name->text;
	if (change->kind == STRUCTURE_SERIALISED)
		buffer_printf(out,
		              "Look in %s for a wait inside a loop, a new lock, or a pool that is "
		              "smaller.",
		              caller);
	else if (change->calls.after >= change->calls.before + 1.5)
		buffer_printf(out,
		              "Find the loop or retry in %s that repeats the call, and batch or "
		              "bound it.",
		              caller);
	else
		buffer_printf(out,
		              "Find what makes %s call it, and whether the request has to wait for "
		              "that.",
		              caller);
}

void wording_regression_next_step(struct buffer *out, const struct finding *finding)
{
	const struct regression *regression = &finding->regression;
	const char *service = finding->blamed.service->text;
	if (regression->extent == EXTENT_EVERYWHERE)
		buffer_printf(
			out, "No one place explains it. Check the load, the machines and the sizes "
			     "of pools, and read the differences below.");
	else if (regression->extent == EXTENT_SERVICE)
		buffer_printf(out,
		              "Look for what slows all of %s: its load, its host, a CPU limit, "
		              "garbage collection, compiler flags.",
		              service);
	else if (regression->structure.kind)
		advise_on_structure(out, &regression->structure);
	else if (wording_wait_next_step(out, finding))
		return;
	else if (finding->place.callee.name)
		wording_link_next_step(out, service);
	else if (is_of_slow_requests(finding) || regression->hit_share < 1)
		buffer_printf(out,
		              "Run `pythia analyze` on these traces, to look for a variable that "
		              "explains %s, and read the logs of %s for the examples.",
		              finding->blamed.name->text, service);
	else
		buffer_printf(
			out,
			"Look for what differs in the code, settings or input of %s, or in the "
			"load on %s.",
			finding->blamed.name->text, service);
}
