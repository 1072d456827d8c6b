#include "config/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/memory.h"

#define WORKSPACE_WORDS 4096

struct pattern {
	pcre2_code *code;
};

int pattern_compile(struct slice text, struct pattern **out, struct error *err)
{
	int problem = 0;
	PCRE2_SIZE offset = 0;
	uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_UTF;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)text.data, text.length, options, &problem, &offset, NULL);
	if (!code) {
		PCRE2_UCHAR message[128];
		pcre2_get_error_message(problem, message, sizeof(message));
		return error_set(err, -EINVAL, "regular expression '%.*s', at offset %zu: %s",
		                 SLICE_ARGS(text), offset, message);
	}
	*out = NEW(struct pattern, 1);
	(*out)->code = code;
	return 0;
}

/* Slower for most patterns, but it never backtracks. */
static int match_in_one_pass(const struct pattern *pattern, struct slice name,
                             pcre2_match_data *match)
{
	int workspace[WORKSPACE_WORDS];
	return pcre2_dfa_match(pattern->code, (PCRE2_SPTR)name.data, name.length, 0, 0, match, NULL,
	                       workspace, WORKSPACE_WORDS);
}

bool pattern_matches(const struct pattern *pattern, struct slice name)
{
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	int result =
		pcre2_match(pattern->code, (PCRE2_SPTR)name.data, name.length, 0, 0, match, NULL);
	if (result == PCRE2_ERROR_MATCHLIMIT)
		result = match_in_one_pass(pattern, name, match);
	pcre2_match_data_free(match);
	return result >= 0;
}

void pattern_free(struct pattern *pattern)
{
	if (pattern)
		pcre2_code_free(pattern->code);
	free(pattern);
}
