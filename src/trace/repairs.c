#include "trace/repairs.h"

#include "base/text.h"
#include "base/units.h"

static const char *const descriptions[REPAIR_KIND_COUNT] = {
	[REPAIR_REPEAT] = "duplicate of another record, merged with it",
	[REPAIR_ID_COLLISION] = "duplicate id of a different span, kept under a new id",
	[REPAIR_ORPHAN] = "parent missing, kept as an orphan of an incomplete trace",
	[REPAIR_CYCLE] = "its own ancestor, so the cycle was cut there",
	[REPAIR_NEGATIVE_DURATION] = "negative duration, counted as zero",
	[REPAIR_UNTIMED] = "no start time, so left out of all timing",
	[REPAIR_UNFINISHED] = "no end time, so timed only as far as it was seen",
	[REPAIR_SHORTENED_TRACE_ID] =
		"its trace id is the low half of another; some hop may be shortening ids",
};

void repairs_note(struct repairs *repairs, enum repair_kind kind, const struct span *span)
{
	if (!repairs->kinds[kind].count++)
		repairs->kinds[kind].first = *span;
}

void repairs_add(struct repairs *repairs, const struct repairs *later)
{
	for (size_t kind = 0; kind < REPAIR_KIND_COUNT; kind++) {
		if (!repairs->kinds[kind].count)
			repairs->kinds[kind].first = later->kinds[kind].first;
		repairs->kinds[kind].count += later->kinds[kind].count;
	}
}

void repairs_warn(const struct repairs *repairs, struct warnings *warnings)
{
	for (size_t kind = 0; kind < REPAIR_KIND_COUNT; kind++) {
		const struct repair *repair = &repairs->kinds[kind];
		if (!repair->count)
			continue;
		const struct span *span = &repair->first;
		warnings_add(warnings, "%s span%s: %s (first: span %s of trace %s)",
		             count_text(repair->count).text, plural(repair->count),
		             descriptions[kind], span_id_text(span->id).text,
		             trace_id_text(span->trace, span->flags & SPAN_WIDE_ID).text);
	}
}
