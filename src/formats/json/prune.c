#include "formats/json/prune.h"

#include "formats/json/scan.h"

/* Its quotes are not escaped, so in valid JSON it cannot lie within a string. */
#define LOGS_KEY ",\"logs\":"
#define LOGS_OPENING LOGS_KEY "[{\"timestamp\":"

/* Finds the first list of logs, as offsets into the text. */
static bool find_logs(struct slice text, size_t *start, size_t *end)
{
	const char *found = memmem(text.data, text.length, LOGS_OPENING, strlen(LOGS_OPENING));
	if (!found)
		return false;
	*start = found - text.data + strlen(LOGS_KEY);
	struct json_scan scan = { .offset = *start };
	bool is_closed = json_scan(&scan, text) == JSON_SCAN_CLOSED;
	*end = scan.offset;
	return is_closed && text.data[*end - 1] == ']';
}

bool json_prune_logs(struct buffer *out, struct slice text)
{
	struct slice rest = text;
	for (size_t start = 0, end = 0; find_logs(rest, &start, &end);) {
		buffer_append(out, slice_range(rest, 0, start + 1));
		rest = slice_range(rest, end - 1, rest.length);
	}
	if (rest.length == text.length)
		return false;
	buffer_append(out, rest);
	return true;
}
