#include "trace/privacy.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <strings.h>

static struct {
	atomic_bool hides_all;
	atomic_size_t glob_count;
	const struct symbol *globs[PRIVACY_GLOBS_MAX];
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
	if (count == PRIVACY_GLOBS_MAX)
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
