/* The columns of a block of spans.
 *
 * A span's *shape* is what it shares with many others: name, resource, scope, kind, status, flags,
 * which optional parts it has, and its attributes' keys and types. Shapes, resources, traces and
 * texts are each spelled out where they first occur, and referred to by number after that. */
#pragma once

/* The values of one key resemble each other, so keys are spread over lanes. */
#define LANE_COUNT 16

enum span_column {
	COLUMN_STRUCTURE, /* the time unit; then new shapes, and all that is rare or nested */
	COLUMN_SHAPES,    /* its number */
	COLUMN_TRACES,    /* 0 for a new trace, else how many traces ago it was new */
	COLUMN_TRACE_IDS, /* two words for each new trace */
	COLUMN_IDS,       /* a word for each span */
	COLUMN_PARENTS,   /* enum parent_code */
	COLUMN_PARENT_IDS,
	COLUMN_STARTS, /* after the previous span of its trace; failing that, of the block */
	COLUMN_DURATIONS,
	COLUMN_THREADS,
	COLUMN_PROBE_COSTS,
	COLUMN_EVENT_TIMES,                        /* after the span's start */
	COLUMN_VALUES,                             /* per lane: numbers, and the numbers of texts */
	COLUMN_TEXTS = COLUMN_VALUES + LANE_COUNT, /* per lane: new texts */
	SPAN_COLUMN_COUNT = COLUMN_TEXTS + LANE_COUNT,
};

enum parent_code {
	PARENT_NONE,
	PARENT_ELSEWHERE, /* its id is in COLUMN_PARENT_IDS */
	PARENT_NEARBY,    /* plus the zigzag of its distance in the block */
};

enum text_code {
	TEXT_NEW,
	TEXT_KNOWN, /* plus its number in the lane */
};

enum span_part {
	PART_THREAD = 1 << 0,
	PART_PROBE_COST = 1 << 1,
	PART_SHIFT = 1 << 2,
	PART_EXTRAS = 1 << 3,
	PART_DETAILS = 1 << 4, /* extras beyond the scope */
};
