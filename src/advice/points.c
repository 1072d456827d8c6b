#include "advice/advice.h"
#include "advice/match.h"

static struct datum text_before_nul(const char *text, size_t length_max)
{
	size_t length = 0;
	while (length < length_max && text[length])
		length++;
	return datum_text(text, length);
}

bool advice_is_for(const struct advice *advice, const char *point)
{
	struct datum name = text_before_nul(point, UINT32_MAX);
	for (size_t at = 0; at < ADVICE_POINTS_BYTES && advice->points[at];) {
		char mark = advice->points[at++];
		struct datum wanted =
			text_before_nul(advice->points + at, ADVICE_POINTS_BYTES - at);
		if (mark == ADVICE_MARK_GLOB ? match_wildcards(name, wanted, '*', '?')
		                             : datum_order(name, wanted) == 0)
			return true;
		at += wanted.length + 1;
	}
	return false;
}
