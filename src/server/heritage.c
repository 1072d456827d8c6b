#include "server/heritage.h"

#include "server/analyst/reporter/history.h"
#include "trace/privacy.h"

#define DOCUMENT "privacy"

/* Past findings may outlive all traces. */
static int find_whether_empty(struct store *store, bool *is_empty, struct error *err)
{
	struct store_usage usage;
	struct buffer findings = { 0 };
	int rc = store_usage(store, &usage, err)
	                 ?: store_get_document(store, HISTORY_DOCUMENT, &findings, err);
	*is_empty = !usage.spans && !usage.requests && !usage.cited_traces && !findings.length;
	buffer_free(&findings);
	return rc == -ENOENT ? 0 : rc;
}

static void append_common(struct buffer *out, struct slice flags, struct slice others)
{
	while (flags.length) {
		struct slice flag = slice_cut(&flags, '\0');
		if (!privacy_flags_cover(others, flag))
			continue;
		buffer_append(out, flag);
		buffer_append_char(out, '\0');
	}
}

int heritage_review(struct store *store, bool *has_unscreened_data, struct error *err)
{
	struct buffer given = { 0 }, stored = { 0 }, passed = { 0 };
	privacy_write_flags(&given);
	int rc = store_get_document(store, DOCUMENT, &stored, err);
	rc = rc == -ENOENT ? 0 : rc;
	bool is_empty = false;
	if (!rc && given.length)
		rc = find_whether_empty(store, &is_empty, err);

	append_common(&passed, buffer_slice(&given), buffer_slice(is_empty ? &given : &stored));
	*has_unscreened_data = passed.length < given.length;
	if (!rc && !slice_equals(buffer_slice(&passed), buffer_slice(&stored)))
		rc = store_put_document(store, DOCUMENT, buffer_slice(&passed), err);
	buffer_free(&given);
	buffer_free(&stored);
	buffer_free(&passed);
	return rc;
}
