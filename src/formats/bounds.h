/* What the readers refuse or shorten. docs/formats.md states the same figures. */
#pragma once

#include <stddef.h>

#define MIB ((size_t)1024 * 1024)

/* A fuzzer's inputs are short, and must still cross the edges of what is read at a time. */
#ifdef PYTHIA_FUZZ
#define STEP_BYTES(usual, when_fuzzed) ((size_t)(when_fuzzed))
#else
#define STEP_BYTES(usual, when_fuzzed) ((size_t)(usual))
#endif

/* The largest piece that must be in memory at once: a Jaeger trace, a span, a row. */
#define RECORD_MAX_BYTES (256 * MIB)
/* Of a service, an operation or an attribute's key. */
#define NAME_MAX_BYTES 4096
/* Of a table's row. A header with more would not fit in HEAD_BYTES. */
#define ROW_MAX_CELLS 65536
/* So many JSON values in a row, each too short to be a span, end the search for spans. */
#define SCRAP_MAX_BYTES 16
#define SCRAPS_MAX 100000
#define JSON_MAX_DEPTH 1024
#define JSON_TOO_DEEP "it is nested deeper than the limit of 1024 levels"
/* Compressed input may grow by this factor, or to this size if that is more. */
#define EXPANSION_MAX_FACTOR 1000
#define EXPANSION_FREE_BYTES (256 * MIB)

/* A format is told from this much of a file's start, after at most this many lines of title. */
#define HEAD_BYTES STEP_BYTES(64 * 1024, 1024)
#define TITLE_MAX_LINES 10
