#include "cli/query_text.h"

#include "cli/command.h"

/* It reads a byte too many, so that the parser can say that the query is too long. */
static int read_file(const char *path, struct buffer *text, struct error *err)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return error_from_errno(err, "cannot read the query in %s", path);
	text->length =
		fread(buffer_reserve(text, QUERY_BYTES_MAX + 1), 1, QUERY_BYTES_MAX + 1, file);
	text->data[text->length] = '\0';
	int rc = ferror(file) ? error_from_errno(err, "cannot read the query in %s", path) : 0;
	fclose(file);
	if (!rc && strlen(text->data) < text->length)
		return error_set(err, -EINVAL, "%s is not UTF-8 text: byte %zu is NUL", path,
		                 strlen(text->data));
	return rc;
}

static int show_mistake(const struct query_text *query, const struct query_error *mistake)
{
	fputs("pythia: ", stderr);
	query_error_write(stderr, mistake, query->origin, buffer_slice(&query->text).data);
	return STATUS_USAGE;
}

int query_text_load(struct query_text *query, const char *argument, struct error *err)
{
	bool is_file = argument[0] == '@';
	*query = (struct query_text){ .origin = is_file ? argument + 1 : "query" };
	int rc = is_file ? read_file(query->origin, &query->text, err) : 0;
	if (rc)
		return rc;
	if (!is_file)
		buffer_append(&query->text, slice_of(argument));

	struct query_error mistake;
	if (query_check_syntax(buffer_slice(&query->text).data, &mistake))
		return show_mistake(query, &mistake);
	return 0;
}

int query_text_plan(const struct query_text *query, const struct catalogue *catalogue,
                    struct plan **out)
{
	struct query_error mistake;
	if (query_plan(buffer_slice(&query->text).data, catalogue, out, &mistake))
		return show_mistake(query, &mistake);
	return 0;
}

void query_text_free(struct query_text *query)
{
	buffer_free(&query->text);
}
