/* A plain log, read with the user's regular expression. The names of its groups are its header. */
#include "formats/format.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "formats/events/record.h"

struct plain_log {
	pcre2_code *code;
	struct table_layout layout; /* a column for each group, by its number */
	bool has_started;
};

static int compile(const char *pattern, pcre2_code **out, struct error *err)
{
	int problem = 0;
	PCRE2_SIZE offset = 0;
	*out = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &problem, &offset,
	                     NULL);
	if (*out)
		return 0;
	PCRE2_UCHAR message[128];
	pcre2_get_error_message(problem, message, sizeof(message));
	return error_set(err, -EINVAL, "--log-pattern: %s, at character %zu", (char *)message,
	                 offset);
}

static void name_groups(const pcre2_code *code, struct csv_row *header)
{
	uint32_t group_count = 0;
	uint32_t name_count = 0;
	uint32_t entry_size = 0;
	PCRE2_SPTR entry = NULL;
	pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &group_count);
	pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &name_count);
	pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
	pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, &entry);
	do
		vec_push(&header->cells, slice_of(""));
	while (header->cells.count <= group_count);
	/* An entry is the group's number, in two bytes, and then its name. */
	for (uint32_t i = 0; i < name_count; i++, entry += entry_size)
		header->cells.items[entry[0] << 8 | entry[1]] = slice_of((const char *)entry + 2);
}

static int prepare(struct plain_log *log, const struct read_options *options, struct error *err)
{
	int rc = compile(options->log_pattern, &log->code, err);
	if (rc)
		return rc;
	struct csv_row header = { 0 };
	name_groups(log->code, &header);
	log->layout.is_log = true;
	layout_match_header(&log->layout, &header, options);
	vec_free(&header.cells);

	for (enum field field = FIELD_REQUEST; field <= FIELD_EVENT; field++) {
		if (!layout_has(&log->layout, field))
			return error_set(
				err, -EINVAL,
				"--log-pattern: it has no group for the %s; add (?<%s>...)",
				field_name(field), field_name(field));
	}
	return 0;
}

static void close_log(void *state)
{
	struct plain_log *log = state;
	pcre2_code_free(log->code);
	vec_free(&log->layout.columns);
	free(log);
}

int formats_check_log_pattern(const struct read_options *options, struct error *err)
{
	struct plain_log *log = NEW(struct plain_log, 1);
	int rc = prepare(log, options, err);
	close_log(log);
	return rc;
}

static bool match_line(const struct plain_log *log, pcre2_match_data *match, struct slice line,
                       struct event_record *out)
{
	line.length -= slice_ends_with(line, "\r");
	int set_count =
		pcre2_match(log->code, (PCRE2_SPTR)line.data, line.length, 0, 0, match, NULL);
	if (set_count <= 0)
		return false;
	const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);
	for (enum field field = FIELD_REQUEST; field < FIELD_COUNT; field++) {
		size_t group = log->layout.column_of[field];
		bool is_set = group < (size_t)set_count && bounds[2 * group] != PCRE2_UNSET;
		*event_cell(out, field) = is_set ? slice_trim(slice_range(line, bounds[2 * group],
		                                                          bounds[2 * group + 1]))
		                                 : slice_of("");
	}
	return true;
}

static void survey_times(struct plain_log *log, struct slice head)
{
	struct time_survey survey = { 0 };
	pcre2_match_data *match = pcre2_match_data_create_from_pattern(log->code, NULL);
	for (struct event_record record; head.length;) {
		if (match_line(log, match, slice_cut(&head, '\n'), &record))
			time_survey_note(&survey, &log->layout,
			                 *event_cell(&record, FIELD_TIMESTAMP));
	}
	pcre2_match_data_free(match);
	time_survey_settle(&survey, &log->layout);
}

static void *open_log(struct stream *stream, const struct read_options *options, struct error *why)
{
	struct plain_log *log = NEW(struct plain_log, 1);
	if (prepare(log, options, why)) {
		close_log(log);
		return NULL;
	}
	pcre2_jit_compile(log->code, PCRE2_JIT_COMPLETE); /* without it, matching is only slower */
	survey_times(log, format_head(stream));
	stream_count_lines(stream, '\n');
	return log;
}

static bool split_log(void *state, struct stream *stream, struct chunk *chunk)
{
	struct plain_log *log = state;
	if (!log->has_started)
		event_layout_warn(&log->layout, chunk, stream_position(stream));
	log->has_started = true;

	return chunk_add_lines(chunk, stream);
}

static void decode_log(const void *state, struct decoder *decoder,
                       enum record_role role __attribute__((unused)), struct slice lines)
{
	const struct plain_log *log = state;
	pcre2_match_data *match = pcre2_match_data_create_from_pattern(log->code, NULL);
	while (lines.length && !decoder->out->refusal) {
		struct slice line = slice_cut(&lines, '\n');
		struct event_record record;
		if (match_line(log, match, line, &record))
			event_record_add(decoder, &log->layout, &record);
		else if (slice_trim(line).length)
			decoder_note_unmatched(decoder, slice_trim(line));
		decoder_pass_line(decoder, line);
	}
	pcre2_match_data_free(match);
}

const struct format plain_log_format = { open_log, split_log, decode_log, close_log };
