#include "fuzz/target.h"

/* The readers share one way in, through detection. Seeds and dictionaries lead each to its own. */
static const struct fuzz_target targets[] = {
	{ "otlp_json", fuzz_reader, "otlp_json" },
	{ "otlp_protobuf", fuzz_reader, "binary" },
	{ "jaeger", fuzz_reader, "jaeger" },
	{ "zipkin", fuzz_reader, "zipkin" },
	{ "osprofiler", fuzz_reader, "osprofiler" },
	{ "span_table", fuzz_reader, "table" },
	{ "event_log", fuzz_reader, "table" },
	{ "plain_log", fuzz_plain_log, "table" },
	{ "receiver", fuzz_receiver, "binary" },
	{ "grpc", fuzz_grpc, "http" },
	{ "query", fuzz_query, "query" },
	{ "advice", fuzz_advice, "binary" },
	{ "baggage", fuzz_baggage, "binary" },
	{ "tally", fuzz_tally, "binary" },
	{ "headers", fuzz_headers, "http" },
	{ "request", fuzz_request, "http" },
	{ "region", fuzz_region, "binary" },
	{ "tables", fuzz_tables, "binary" },
	{ "node_call", fuzz_node_call, "binary" },
	{ "orders", fuzz_orders, "query" },
	{ "fleet_state", fuzz_fleet_state, "binary" },
	{ "span_block", fuzz_span_block, "binary" },
	{ "request_block", fuzz_request_block, "binary" },
	{ "clickhouse", fuzz_clickhouse, "replies" },
	{ "fetch", fuzz_fetch, "replies" },
	{ "config", fuzz_config, "config" },
	{ "values", fuzz_values, "table" },
	{ "texts", fuzz_texts, "texts" },
	{ "perf_map", fuzz_perf_map, "perf_map" },
	{ "elf", fuzz_elf, "binary" },
	{ "dwarf_expression", fuzz_dwarf_expression, "binary" },
	{ "seccomp_filter", fuzz_seccomp_filter, "binary" },
	/* Last, because the policy that it sets holds for the rest of the process. */
	{ "redaction", fuzz_redaction, "otlp_json" },
};

const struct fuzz_target *fuzz_target_at(size_t index)
{
	return index < ARRAY_LEN(targets) ? &targets[index] : NULL;
}
