#include "cli/flags.h"

#include "cli/flag_values.h"

#define SETS(member) .offset = offsetof(struct options, member)

static const struct flag flags[] = {
	{ "--to", FLAGS_CONVERT, "FORMAT", "the format to write", .parse = parse_format },
	{ "--trace", FLAGS_TRACE, "ID", "only this trace", SETS(trace) },
	{ "--good", FLAGS_ANOMALIES, "INPUT", "traces of requests that are known to be fine",
	  .parse = parse_good, .repeats = true },
	{ "--by", FLAGS_COMPARE, "ATTRIBUTE",
	  "compare by its values: service.version, host.name=a,b", SETS(by) },
	{ "--at", FLAGS_COMPARE, "TIME", "compare what began before this time with the rest",
	  .parse = parse_at },
	{ "--split", FLAGS_COMPARE, "CONDITION", "compare the rest with those of 'duration>200ms'",
	  .parse = parse_split },
	{ "--auto-split", FLAGS_COMPARE, NULL, "find the fast and the slow ones by clustering",
	  SETS(auto_split) },
	{ "--cluster-on", FLAGS_COMPARE, "METRIC",
	  "what --auto-split looks at, in place of all times", .parse = parse_cluster_metric,
	  .repeats = true },
	{ "--min-change", FLAGS_COMPARE, "SIZE", "the least slowdown that is a finding: 10%, 5ms",
	  SETS(min_change) },
	{ "--what-if", FLAGS_MODEL, "SEGMENT=CHANGE", "predict the latency with =+100ms or =0.5x",
	  .parse = parse_what_if, .repeats = true },

	{ "--duration", FLAGS_LIVE, "TIME", "stop after this long, and report: 30s, 5m",
	  .parse = parse_duration },
	{ "--probe", FLAGS_LIVE, "GLOB", "keep these points, or all calls of these functions, on",
	  .parse = parse_probe, .repeats = true },
	{ "--probe-calls-in", FLAGS_LIVE, "GLOB", "keep every call site in these functions on",
	  .parse = parse_probed_body, .repeats = true },
	{ "--request", FLAGS_LIVE, "FUNCTION",
	  "take its calls as the requests, in place of socket messages", .parse = parse_request,
	  .repeats = true },
	{ "--spread-to", FLAGS_LIVE, "GLOB", "follow requests into processes of this name",
	  .parse = parse_spread_to, .repeats = true },
	{ "--save", FLAGS_LIVE, "FILE", "write what was recorded, as OTLP JSON lines", SETS(save) },
	{ "--budget", FLAGS_LOOP, "LIMIT", "on recording: 1% of CPU (the default), 200KB/s or none",
	  .parse = parse_budget, .repeats = true },
	{ "--strategy", FLAGS_LOOP, "NAME",
	  "auto (the default), hierarchical, binary, cross-layer or covariance",
	  .parse = parse_strategy },

	{ "--service", FLAGS_INPUT, "GLOB", "take this service's outermost spans as the requests",
	  SETS(selector.service) },
	{ "--operation", FLAGS_INPUT, "GLOB", "take the spans of this name as the requests",
	  SETS(selector.operation) },
	{ "--where", FLAGS_INPUT, "CONDITION", "only requests with 'region=eu*', 'duration>1s'...",
	  .parse = parse_condition, .repeats = true },
	{ "--since", FLAGS_INPUT, "TIME", "only requests that began at or after this time",
	  .parse = parse_since },
	{ "--until", FLAGS_INPUT, "TIME", "only requests that began before this time",
	  .parse = parse_until },
	{ "--sample-rate", FLAGS_INPUT, "RATE", "the part of all requests that was kept: 0.01, 1%",
	  .parse = parse_sample_rate },
	{ "--no-skew-correction", FLAGS_INPUT, NULL, "use the times as they were recorded",
	  SETS(no_skew_correction) },
	{ "--column", FLAGS_INPUT, "FIELD=HEADER", "name a CSV column and its unit: start=Begin:ms",
	  .parse = parse_column, .repeats = true },
	{ "--log-pattern", FLAGS_INPUT, "REGEX",
	  "read plain logs: (?<request>...), (?<event>...)...", SETS(log_pattern) },
	{ "--start-event", FLAGS_INPUT, "GLOB", "in a CTF trace, the event that starts a request",
	  SETS(start_event) },
	{ "--end-event", FLAGS_INPUT, "GLOB", "and the one that ends it, on the same thread",
	  SETS(end_event) },

	{ "--config", FLAGS_COMMON, "FILE", "expectations, accepted variance and overrides",
	  SETS(config) },
	{ "--fail-on-finding", FLAGS_DIAGNOSIS, NULL, "exit with 3 on findings, 4 if inconclusive",
	  SETS(fail_on_finding) },
	{ "--json", FLAGS_JSON, NULL, "write JSON", SETS(json) },
	{ "--output", FLAGS_COMMON, "FILE", "write here, in place of standard output", SETS(output),
	  .short_name = "-o" },
	{ "--help", FLAGS_COMMON, NULL, "show this help", SETS(help), .short_name = "-h" },
	{ "--version", FLAGS_COMMON, NULL, "show the version", SETS(version) },
};

const struct flag *flag_at(size_t index)
{
	return index < ARRAY_LEN(flags) ? &flags[index] : NULL;
}
