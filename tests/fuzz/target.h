/* A fuzz target takes any bytes to one parser and to what uses its result, and asserts what must
 * hold whatever they are. It works in memory, on one thread, and frees all but symbols. */
#pragma once

#include <assert.h>

#include "base/buffer.h"
#include "base/memory.h"

/* Returns whether the input was taken as sound. Every seed must be, or it has gone stale. */
typedef bool fuzz_function(struct slice input);

struct fuzz_target {
	const char *name; /* of its folders in seeds/ and regressions/ too */
	fuzz_function *run;
	const char *dictionary;
};

const struct fuzz_target *fuzz_target_at(size_t index); /* NULL past the last */

fuzz_function fuzz_advice, fuzz_baggage, fuzz_clickhouse, fuzz_config, fuzz_dwarf_expression,
	fuzz_elf, fuzz_fetch, fuzz_fleet_state, fuzz_grpc, fuzz_headers, fuzz_node_call,
	fuzz_orders, fuzz_perf_map, fuzz_plain_log, fuzz_query, fuzz_reader, fuzz_receiver,
	fuzz_redaction, fuzz_region, fuzz_request, fuzz_request_block, fuzz_seccomp_filter,
	fuzz_span_block, fuzz_tables, fuzz_tally, fuzz_texts, fuzz_values;

/* Defines what the linker puts in place of a function that CMakeLists.txt lists. */
#define STAND_IN(type, function, ...)                                                              \
	__typeof__(function) __wrap_##function, REAL(function);                                    \
	type __wrap_##function(__VA_ARGS__)
#define REAL(function) __real_##function

#define UNUSED __attribute__((unused))

/* A copy with a NUL and no spare room, so that a sanitizer sees what reads on. Free it. */
static inline char *fuzz_string(struct slice input)
{
	return memcpy(NEW(char, input.length + 1), input.data, input.length);
}

/* Takes a number of up to eight bytes off the front. What is missing reads as zeros. */
static inline uint64_t fuzz_take(struct slice *rest, size_t bytes)
{
	uint64_t number = 0;
	bytes = MIN(bytes, rest->length);
	for (size_t i = 0; i < bytes; i++)
		number |= (uint64_t)(uint8_t)rest->data[i] << 8 * i;
	*rest = slice_range(*rest, bytes, rest->length);
	return number;
}
