#include "base/text.h"
#include "base/units.h"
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

void text_write_duration(FILE *out, double ns, size_t width)
{
	text_write_padded(out, duration_text(ns).text, width);
}

void text_write_place(FILE *out, struct place place)
{
	struct buffer text = { 0 };
	place_describe(&text, place);
	text_print(out, "%s", text.data);
	buffer_free(&text);
}

void text_end_list(FILE *out, int indent, size_t shown, size_t count)
{
	if (count > shown)
		fprintf(out, "%*sand %s more; --json lists all\n", indent, "",
		        count_text(count - shown).text);
	fputc('\n', out);
}

void text_start_line(FILE *out, const char *label, size_t line)
{
	fprintf(out, "   %-10s ", line ? "" : label);
}
