#include "trace/privacy.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <strings.h>

#define GLOBS_ROOM (4 * PRIVACY_GLOBS_MAX) /* a node adds its servers' to its own */
#define NO_VALUES_FLAG "--no-values"
#define REDACT_FLAG "--redact="

static struct {
	atomic_bool hides_all;
	atomic_size_t glob_count;
	const struct symbol *globs[GLOBS_ROOM];
} policy;

void privacy_hide_all(void)
{
	policy.hides_all = true;
}

bool privacy_hide_named(const char *glob)
{
	size_t count = policy.glob_count;
	for (size_t i = 0; i < count; i++) {
		if (strcmp(policy.globs[i]->text, glob) == 0)
			return true;
	}
	if (count == GLOBS_ROOM)
		return false;
	policy.globs[count] = symbol_keep(symbol_of(glob));
	policy.glob_count = count + 1;
	return true;
}

bool privacy_is_on(void)
{
	return policy.hides_all || policy.glob_count;
}

bool privacy_hides_all(void)
{
	return policy.hides_all;
}

const struct symbol *privacy_glob_at(size_t index)
{
	return index < policy.glob_count ? policy.globs[index] : NULL;
}

bool privacy_redacts(const char *name)
{
	for (size_t i = 0, count = policy.glob_count; i < count; i++) {
		const char *glob = policy.globs[i]->text;
		if (strcasecmp(glob, name) == 0 || fnmatch(glob, name, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

bool privacy_hides(const char *name)
{
	return policy.hides_all || privacy_redacts(name);
}

bool privacy_hides_request_text(void)
{
	static const char *const names[] = { "url.path", "url.full",  "http.target",
		                             "http.url", "http.path", "request.type" };
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		if (privacy_hides(names[i]))
			return true;
	}
	return false;
}

const char *privacy_flag_for(const char *name)
{
	return privacy_redacts(name) ? "--redact" : NO_VALUES_FLAG;
}

struct slice privacy_quote(struct slice input)
{
	return privacy_is_on() ? slice_of(PRIVACY_PLACEHOLDER) : input;
}

void privacy_describe(struct buffer *out)
{
	if (policy.hides_all)
		buffer_printf(out, "all values of arguments and attributes%s",
		              policy.glob_count ? ", and " : "");
	for (size_t i = 0; privacy_glob_at(i); i++)
		buffer_printf(out, "%s%s", i ? ", " : "the values named ",
		              privacy_glob_at(i)->text);
}

void privacy_write_flags(struct buffer *out)
{
	if (policy.hides_all)
		buffer_printf(out, NO_VALUES_FLAG "%c", '\0');
	for (size_t i = 0; privacy_glob_at(i); i++)
		buffer_printf(out, REDACT_FLAG "%s%c", privacy_glob_at(i)->text, '\0');
}

static bool has_flag(struct slice flags, struct slice flag)
{
	while (flags.length) {
		if (slice_equals(slice_cut(&flags, '\0'), flag))
			return true;
	}
	return false;
}

bool privacy_flags_cover(struct slice flags, struct slice wanted)
{
	while (wanted.length) {
		if (!has_flag(flags, slice_cut(&wanted, '\0')))
			return false;
	}
	return true;
}

static bool compare_with_policy(struct slice flags, bool is_wanted)
{
	struct buffer own = { 0 };
	privacy_write_flags(&own);
	bool covers = is_wanted ? privacy_flags_cover(buffer_slice(&own), flags)
	                        : privacy_flags_cover(flags, buffer_slice(&own));
	buffer_free(&own);
	return covers;
}

bool privacy_obeys(struct slice flags)
{
	return compare_with_policy(flags, true);
}

bool privacy_is_met_by(struct slice flags)
{
	return compare_with_policy(flags, false);
}

void privacy_adopt_flags(struct slice flags)
{
	struct buffer flag = { 0 };
	while (flags.length) {
		buffer_clear(&flag);
		buffer_append(&flag, slice_cut(&flags, '\0'));
		if (!slice_starts_with(buffer_slice(&flag), REDACT_FLAG) ||
		    !privacy_hide_named(flag.data + strlen(REDACT_FLAG)))
			privacy_hide_all();
	}
	buffer_free(&flag);
}
