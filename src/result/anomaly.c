#include "result/anomaly.h"

const char *anomaly_clue_name(enum anomaly_clue clue)
{
	static const char *const names[] = {
		[CLUE_TIME] = "time",
		[CLUE_EXTRA_CALL] = "extra_call",
		[CLUE_MISSING_CALL] = "missing_call",
		[CLUE_UNFINISHED] = "unfinished",
		[CLUE_RARE_TYPE] = "rare_type",
	};
	return names[clue];
}

const char *anomaly_profile_name(enum anomaly_clue clue)
{
	return clue == CLUE_TIME ? "time" : "coverage";
}
