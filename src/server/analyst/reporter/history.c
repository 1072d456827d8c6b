#include "server/analyst/reporter/history.h"

#include "report/json/parts.h"

/* The latest, if the finding is still part of it. */
static struct episode *find_episode(struct history *history, const struct finding *finding,
                                    int64_t now_ns)
{
	int64_t began_ns = finding->began_ns ?: now_ns;
	uint32_t id = finding_id(finding);
	vec_for_each(episode, &history->episodes) {
		if (episode->id != id)
			continue;
		bool goes_on =
			!episode->ended_ns || began_ns - episode->ended_ns < HISTORY_RETURN_NS;
		return goes_on ? episode : NULL;
	}
	return NULL;
}

/* Returns whether that changed it. */
static bool describe(struct episode *episode, const struct finding *finding)
{
	for (size_t i = 0; i < FINDING_EXAMPLES_MAX; i++) {
		const char *text =
			i < finding->example_count ? finding->examples[i].trace.text : "";
		episode->examples[i] = trace_id_parse(slice_of(text));
	}
	struct buffer members = { 0 };
	struct json_writer json = { .out = buffer_open(&members) };
	json_write_finding_members(&json, finding);
	fclose(json.out);
	bool is_changed = !slice_equals(buffer_slice(&members), buffer_slice(&episode->members));
	buffer_free(&episode->members);
	episode->members = members;
	return is_changed;
}

/* A finding that comes from a loop may know by itself when it began, and that it has ended. */
static void note_finding(struct history *history, struct finding *finding, size_t rank,
                         int64_t now_ns)
{
	struct episode *episode = find_episode(history, finding, now_ns);
	if (episode && finding->ended_ns)
		return;
	struct episode fresh = { .id = finding_id(finding),
		                 .began_ns = finding->began_ns ?: now_ns };
	struct episode *noted = episode ?: &fresh;
	history->has_news |= !episode || episode->ended_ns;
	history->is_changed |= describe(noted, finding);
	noted->missed_ns = 0;
	noted->ended_ns = finding->ended_ns;
	noted->rank = rank;
	finding->began_ns = noted->began_ns;
	if (!episode)
		vec_push(&history->episodes, fresh);
}

static int compare_episodes(const void *left, const void *right)
{
	const struct episode *a = left;
	const struct episode *b = right;
	if (!a->ended_ns != !b->ended_ns)
		return a->ended_ns ? 1 : -1;
	if (a->ended_ns != b->ended_ns)
		return COMPARE(b->ended_ns, a->ended_ns);
	return COMPARE(a->missed_ns, b->missed_ns) ?: COMPARE(a->rank, b->rank);
}

void history_update(struct history *history, finding_list *findings, int64_t now_ns)
{
	vec_for_each(episode, &history->episodes)
		episode->missed_ns = episode->missed_ns ?: now_ns;
	for (size_t i = 0; i < findings->count; i++)
		note_finding(history, &findings->items[i], i, now_ns);
	vec_for_each(episode, &history->episodes) {
		if (episode->ended_ns || !episode->missed_ns ||
		    now_ns - episode->missed_ns < HISTORY_ABSENCE_NS)
			continue;
		episode->ended_ns = episode->missed_ns;
		history->has_news = true;
	}
	vec_sort(&history->episodes, compare_episodes);
	while (history->episodes.count > HISTORY_EPISODES_MAX)
		buffer_free(&history->episodes.items[--history->episodes.count].members);
}

void history_write_json(FILE *out, const struct history *history)
{
	struct json_writer json = { .out = out };
	json_write_object(&json, NULL);
	json_write_array(&json, "findings");
	vec_for_each(episode, &history->episodes) {
		json_write_object(&json, NULL);
		json_write_instant(&json, "began", episode->began_ns);
		json_write_instant(&json, "ended", episode->ended_ns);
		fprintf(out, ",%s", buffer_slice(&episode->members).data);
		json_write_object_end(&json);
	}
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
}

void history_free(struct history *history)
{
	vec_for_each(episode, &history->episodes)
		buffer_free(&episode->members);
	vec_free(&history->episodes);
}
