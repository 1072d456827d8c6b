#include "formats/json/start.h"

#include "formats/bounds.h"
#include "formats/json/scan.h"

const char *json_find_document(struct slice head)
{
	struct slice rest = slice_trim(head);
	for (int titles = 0; rest.length && titles <= TITLE_MAX_LINES; titles++) {
		if (rest.data[0] == '\x1e') /* RFC 7464 */
			rest = slice_range(rest, 1, rest.length);
		if (json_opens_document(rest))
			return rest.data;
		slice_cut(&rest, '\n');
		rest = slice_trim(rest);
	}
	return NULL;
}

void json_skip_title(struct stream *stream, struct slice head, const char *document)
{
	/* A title is passed over in silence, but not the tail of a document that lost its start. */
	size_t title_length = document - head.data;
	bool is_debris = memmem(head.data, title_length, "\":", 2);
	stream_count_lines(stream, '\n');
	stream_skip(stream, is_debris ? 0 : title_length);
}
