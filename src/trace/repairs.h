/* A tally of what assembly had to mend, so that each kind gets one warning with one example. */
#pragma once

#include "base/warnings.h"
#include "trace/span.h"

enum repair_kind {
	REPAIR_REPEAT,
	REPAIR_ID_COLLISION,
	REPAIR_ORPHAN,
	REPAIR_CYCLE,
	REPAIR_NEGATIVE_DURATION,
	REPAIR_UNTIMED,
	REPAIR_UNFINISHED,
	REPAIR_SHORTENED_TRACE_ID,
	REPAIR_KIND_COUNT,
};

struct repairs {
	struct repair {
		uint64_t count;
		struct span first;
	} kinds[REPAIR_KIND_COUNT];
};

void repairs_note(struct repairs *repairs, enum repair_kind kind, const struct span *span);
void repairs_add(struct repairs *repairs, const struct repairs *later);
void repairs_warn(const struct repairs *repairs, struct warnings *warnings);
