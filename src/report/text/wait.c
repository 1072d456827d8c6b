#include "base/text.h"
#include "report/text/parts.h"
#include "report/wording.h"

static void write_line(FILE *out, const char *label, struct buffer *text)
{
	text_start_line(out, label, 0);
	text_print_line(out, "%s", text->data);
	buffer_free(text);
}

void text_write_wait(FILE *out, const struct wait_summary *wait)
{
	struct buffer text = { 0 };
	if (!wait->kind && wait->request_count < WAIT_REQUESTS_MIN)
		return;
	wording_wait_shares(&text, wait);
	write_line(out, "Wait", &text);
	if (wait->blocker.name) {
		wording_blocker(&text, &wait->blocker);
		write_line(out, "Blocked by", &text);
	}
	if (wait->disk.reads + wait->disk.writes > 0) {
		wording_disk(&text, &wait->disk);
		write_line(out, "Disk", &text);
	}
	if (wait->kind) {
		buffer_printf(&text, "%s", wording_layer(wait_cause(wait)));
		write_line(out, "Layer", &text);
	}
}
