#include "node/outside/shortfalls.h"

#include "base/text.h"
#include "base/units.h"
#include "node/kernel/listener.h"
#include "node/traffic.h"

#define WATCHED_SHARE_QUIET 0.5 /* from which it is not worth a word */
#define CUT_SHARE_QUIET 0.001

int shortfalls_explain_refusal(int code, struct error *err)
{
	struct error cause = *err;
	return error_set(err, code, "--no-inject needs eBPF: %s. `pythia doctor` says more",
	                 cause.message);
}

static void warn_of_budget(const struct lookout_totals *totals,
                           const struct outside_options *options, int64_t cpu_ns,
                           struct warnings *warnings)
{
	double elapsed_ns = (double)MAX(totals->elapsed_ns, 1);
	double watched = (double)totals->watched_ns / elapsed_ns;
	double overhead = totals->cost_ns / MAX((double)cpu_ns, elapsed_ns);
	const struct flow_counts *counts = &totals->counts;
	if (options->hunter && (overhead > options->cpu_share ||
	                        totals->bytes / elapsed_ns * NS_PER_S > options->bytes_per_s))
		warnings_add(warnings,
		             "the budget was exceeded, at %.2g%% of CPU: with --no-inject, "
		             "--slower-than has to see every system call",
		             100 * overhead);
	if (watched < WATCHED_SHARE_QUIET)
		warnings_add(
			warnings,
			"the budget allowed watching for %.2g%% of the time, and the counts are of "
			"the requests that came then; to see more, raise --budget",
			100 * watched);
	if ((double)counts->cut > CUT_SHARE_QUIET * (double)counts->admitted)
		warnings_add(
			warnings,
			"%s request%s left out, not having been answered while Pythia watched; if "
			"slow ones are missing, raise --budget",
			count_text(counts->cut).text, plural_was(counts->cut));
}

static void warn_of_traffic(const struct lookout_totals *totals, struct warnings *warnings)
{
	const struct flow_counts *counts = &totals->counts;
	if (!counts->requests && !counts->multiplexed)
		warnings_add(
			warnings,
			"no request was seen: from outside, that is a message which a process "
			"reads from an accepted connection or a bound datagram socket, and not by "
			"io_uring");
	struct obscure_traffic traffic = {
		.is_seen_from_outside = true,
		.encrypted = counts->encrypted,
		.multiplexed = counts->multiplexed,
		.has_too_many_names = totals->has_too_many_types,
	};
	traffic_warn(traffic, warnings);
	if (counts->dropped)
		warnings_add(warnings, "%s request%s left out: there were too many, or too long",
		             count_text(counts->dropped).text, plural_was(counts->dropped));
}

static void warn_of_throttling(const struct flow_counts *counts, struct warnings *warnings)
{
	if (counts->throttled_reads)
		warnings_add(warnings,
		             "a cgroup's CPU quota kept a thread from reading its next request %s "
		             "time%s, "
		             "for up to %s; clients wait for that, but it is in no latency here. "
		             "Raise the limit",
		             count_text(counts->throttled_reads).text,
		             plural(counts->throttled_reads),
		             duration_text((double)counts->longest_throttling_ns).text);
}

void shortfalls_of_lookout(const struct lookout_totals *totals,
                           const struct outside_options *options, int64_t cpu_ns,
                           struct warnings *warnings)
{
	warn_of_budget(totals, options, cpu_ns, warnings);
	warn_of_traffic(totals, warnings);
	warn_of_throttling(&totals->counts, warnings);
	listener_warn(totals->lost, warnings);
}
