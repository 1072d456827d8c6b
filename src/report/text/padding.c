#include "base/text.h"
#include "report/text/parts.h"

size_t text_width(const char *text)
{
	struct buffer escaped = { 0 };
	text_escape(&escaped, slice_of(text));
	size_t width = utf8_count(buffer_slice(&escaped));
	buffer_free(&escaped);
	return width;
}

void text_write_padded(FILE *out, const char *text, size_t width)
{
	text_print(out, "%s", text);
	fprintf(out, "%*s", (int)(width - MIN(text_width(text), width)), "");
}
