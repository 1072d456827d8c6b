/* The history in the store. Its document has a line for each episode: the id, the two times, the
 * examples' ids, and the finding's members, with a space between each two. */
#include <inttypes.h>

#include "formats/json/parser.h"
#include "server/analyst/reporter/history.h"

static bool take_time(struct slice *line, int64_t *out_ns)
{
	return slice_to_int(slice_cut(line, ' '), out_ns) && *out_ns >= 0;
}

/* They go into answers as they are, where one damaged line would spoil all. */
static bool are_members(struct json_parser *parser, struct slice text)
{
	struct buffer object = { 0 };
	buffer_append(&object, slice_of("{\"began\":0,"));
	buffer_append(&object, text);
	buffer_append_char(&object, '}');
	memset(buffer_reserve(&object, JSON_PADDING), 0, JSON_PADDING);
	struct json root;
	bool is_valid = !json_parse(parser, buffer_slice(&object), &root);
	buffer_free(&object);
	return is_valid;
}

static bool parse_episode(struct json_parser *parser, struct slice line, struct episode *out)
{
	int64_t id = 0;
	bool is_valid = slice_to_int(slice_cut(&line, ' '), &id) &&
	                take_time(&line, &out->began_ns) && take_time(&line, &out->ended_ns);
	out->id = (uint32_t)id;
	for (size_t i = 0; is_valid && i < FINDING_EXAMPLES_MAX; i++)
		out->examples[i] = trace_id_parse(slice_cut(&line, ' '));
	if (!is_valid || !are_members(parser, line))
		return false;
	buffer_append(&out->members, line);
	return true;
}

int history_load(struct history *history, struct store *store, size_t *unreadable,
                 struct error *err)
{
	struct buffer text = { 0 };
	struct json_parser *parser = json_parser_new();
	int rc = store_get_document(store, HISTORY_DOCUMENT, &text, err);
	for (struct slice rest = buffer_slice(&text); !rc && rest.length;) {
		struct episode episode = { .rank = history->episodes.count };
		if (parse_episode(parser, slice_cut(&rest, '\n'), &episode))
			vec_push(&history->episodes, episode);
		else
			++*unreadable;
	}
	json_parser_free(parser);
	buffer_free(&text);
	return rc == -ENOENT ? 0 : rc;
}

int history_save(struct history *history, struct store *store, struct error *err)
{
	struct buffer text = { 0 };
	vec_for_each(episode, &history->episodes) {
		buffer_printf(&text, "%" PRIu32 " %" PRId64 " %" PRId64, episode->id,
		              episode->began_ns, episode->ended_ns);
		for (size_t i = 0; i < FINDING_EXAMPLES_MAX; i++)
			buffer_printf(&text, " %" PRIx64 "%016" PRIx64, episode->examples[i].high,
			              episode->examples[i].low);
		buffer_printf(&text, " %s\n", buffer_slice(&episode->members).data);
	}
	int rc = store_put_document(store, HISTORY_DOCUMENT, buffer_slice(&text), err);
	buffer_free(&text);
	if (!rc)
		history->has_news = history->is_changed = false;
	return rc;
}

int history_cite(const struct history *history, struct store *store, bool all, struct error *err)
{
	VEC(struct trace_id) ids = { 0 };
	vec_for_each(episode, &history->episodes) {
		for (size_t i = 0; i < FINDING_EXAMPLES_MAX; i++) {
			if ((all || !episode->missed_ns) && !trace_id_is_zero(episode->examples[i]))
				vec_push(&ids, episode->examples[i]);
		}
	}
	int rc = store_cite(store, ids.items, ids.count, err);
	vec_free(&ids);
	return rc;
}
