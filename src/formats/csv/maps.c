#include "formats/csv/maps.h"

#include "formats/json/parser.h"
#include "formats/readers/json_readers.h"

/* Turns single-quoted strings into JSON's. */
static void requote(struct buffer *out, struct slice text)
{
	char open_quote = 0;
	for (size_t i = 0; i < text.length; i++) {
		char byte = text.data[i];
		if (byte == '\\' && i + 1 < text.length) {
			if (text.data[++i] != '\'')
				buffer_append_char(out, '\\');
			buffer_append_char(out, text.data[i]);
		} else if (open_quote ? byte == open_quote : byte == '\'' || byte == '"') {
			open_quote = (char)(open_quote ? 0 : byte);
			buffer_append_char(out, '"');
		} else {
			buffer_append(out,
			              byte == '"' ? slice_of("\\\"") : slice_range(text, i, i + 1));
		}
	}
}

bool cell_read_map(struct decoder *decoder, struct slice cell, map_entry_reader *add)
{
	if (!slice_starts_with(cell, "{") && !slice_starts_with(cell, "["))
		return false;

	struct buffer text = { 0 };
	if (memchr(cell.data, '\'', cell.length))
		requote(&text, cell);
	else
		buffer_append(&text, cell);
	buffer_reserve(&text, JSON_PADDING);
	struct json map = { 0 };
	bool is_json = !json_parse_record(decoder, buffer_slice(&text), &map);
	buffer_free(&text);

	struct json first_tag = json_first(map, JSON_ARRAY);
	if (!is_json || (first_tag.word && !json_has(first_tag, "key")))
		return false;
	json_for_each(tag, map)
		add(decoder, jaeger_read_tag(decoder, tag));
	json_for_each_member(entry, map)
		add(decoder,
		    json_to_attribute(decoder, decoder_name(decoder, entry.key), entry.value));
	return true;
}
