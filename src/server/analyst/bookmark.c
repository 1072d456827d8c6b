/* The document workers/COUNT/INDEX is a line: the three times, and then the cursor. */
#include "server/analyst/bookmark.h"

#include <inttypes.h>

#include "base/clock.h"

#define PREFIX "workers/"
#define NOTICEABLY_BEHIND_NS (3 * NS_PER_S)
#define SILENT_NS (3 * BOOKMARK_HEARTBEAT_NS)

static struct short_text name_of(struct store_share share)
{
	struct short_text name;
	snprintf(name.text, sizeof(name.text), PREFIX "%u/%u", MAX(share.count, 1), share.index);
	return name;
}

int bookmark_save(struct store *store, struct store_share share, const struct bookmark *bookmark,
                  struct error *err)
{
	struct buffer text = { 0 };
	buffer_printf(&text, "%" PRId64 " %" PRId64 " %" PRId64 " %s", bookmark->saved_ns,
	              bookmark->behind_ns, bookmark->newest_start_ns, bookmark->cursor.text);
	int rc = store_put_document(store, name_of(share).text, buffer_slice(&text), err);
	buffer_free(&text);
	return rc;
}

static struct bookmark parse(struct slice text)
{
	struct bookmark bookmark = { 0 };
	bool is_valid = slice_to_int(slice_cut(&text, ' '), &bookmark.saved_ns) &&
	                slice_to_int(slice_cut(&text, ' '), &bookmark.behind_ns) &&
	                slice_to_int(slice_cut(&text, ' '), &bookmark.newest_start_ns);
	is_valid &= bookmark.saved_ns >= 0 && bookmark.newest_start_ns >= 0;
	if (!is_valid || text.length >= sizeof(bookmark.cursor.text))
		return (struct bookmark){ 0 };
	snprintf(bookmark.cursor.text, sizeof(bookmark.cursor.text), "%.*s", SLICE_ARGS(text));
	return bookmark;
}

static int load_named(struct store *store, const char *name, struct bookmark *out,
                      struct error *err)
{
	struct buffer text = { 0 };
	int rc = store_get_document(store, name, &text, err);
	*out = parse(buffer_slice(&text));
	buffer_free(&text);
	return rc == -ENOENT ? 0 : rc;
}

int bookmark_load(struct store *store, struct store_share share, struct bookmark *out,
                  struct error *err)
{
	return load_named(store, name_of(share).text, out, err);
}

/* The work may have been divided otherwise before. The division last heard of holds. */
static int count_shares(struct store *store, uint32_t *out, struct error *err)
{
	struct store_names names = { 0 };
	int rc = store_list_documents(store, PREFIX, &names, err);
	int64_t latest_ns = 0;
	*out = 1;
	for (size_t i = 0; !rc && i < names.names.count; i++) {
		struct bookmark bookmark;
		rc = load_named(store, names.names.items[i], &bookmark, err);
		if (bookmark.saved_ns > latest_ns) {
			latest_ns = bookmark.saved_ns;
			*out = strtoul(names.names.items[i] + strlen(PREFIX), NULL, 10);
		}
	}
	store_names_free(&names);
	return rc;
}

static void warn(struct store_share share, const struct bookmark *bookmark,
                 int64_t watching_since_ns, struct warnings *warnings)
{
	struct short_text who = { "the worker" };
	if (share.count > 1)
		snprintf(who.text, sizeof(who.text), "worker %u of %u", share.index + 1,
		         share.count);
	int64_t silent_ns = unix_ns() - MAX(bookmark->saved_ns, watching_since_ns);
	if (silent_ns > SILENT_NS)
		warnings_add(warnings,
		             "%s has not been heard of for %s: its new traces are missing here",
		             who.text, duration_text((double)silent_ns).text);
	else if (bookmark->behind_ns > NOTICEABLY_BEHIND_NS)
		warnings_add(warnings,
		             "%s has been behind for %s: the latest traces are stored, but missing "
		             "here until it catches up",
		             who.text, duration_text((double)bookmark->behind_ns).text);
}

int bookmarks_warn(struct store *store, int64_t watching_since_ns, struct warnings *warnings,
                   struct error *err)
{
	struct store_share share = { 0 };
	int rc = count_shares(store, &share.count, err);
	for (; !rc && share.index < share.count; share.index++) {
		struct bookmark bookmark;
		rc = bookmark_load(store, share, &bookmark, err);
		if (!rc)
			warn(share, &bookmark, watching_since_ns, warnings);
	}
	return rc;
}
