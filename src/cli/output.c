#include "cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "report/render.h"

static bool are_same(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

/* Whole lines of two writers can share a stream, but in a file each overwrites the other's. */
static bool is_stream(const char *path)
{
	struct stat file;
	return are_same(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

int output_check_flags(const struct options *options, struct error *err)
{
	if (are_same(options->audit_log, "-"))
		return error_set(err, -EINVAL, "--audit-log needs a file; /dev/stderr is one");
	if (are_same(options->html, options->output ?: "-"))
		return error_set(err, -EINVAL,
		                 "--html and the report would both go to %s; give --output another "
		                 "file",
		                 are_same(options->html, "-") ? "standard output" : options->html);
	if (are_same(options->html, options->save))
		return error_set(err, -EINVAL, "--html and --save would both go to %s",
		                 options->html);
	if (are_same(options->save, options->output) && !is_stream(options->save))
		return error_set(err, -EINVAL, "--save and the report would both go to %s",
		                 options->save);
	return 0;
}

int output_open(struct output *output, const char *path, struct error *err)
{
	if (!path || strcmp(path, "-") == 0) {
		*output = (struct output){ stdout, "standard output" };
		return 0;
	}
	*output = (struct output){ fopen(path, "we"), path };
	return output->stream ? 0 : error_from_errno(err, "cannot write %s", path);
}

int output_close(struct output *output, struct error *err)
{
	bool failed = fflush(output->stream) != 0 || ferror(output->stream);
	int rc = failed ? error_from_errno(err, "cannot write %s", output->name) : 0;
	if (output->stream != stdout && fclose(output->stream) != 0 && !rc)
		rc = error_from_errno(err, "cannot write %s", output->name);
	output->stream = NULL;
	return rc;
}

void output_warnings(const struct warnings *warnings)
{
	vec_for_each(text, &warnings->texts)
		text_print_line(stderr, "warning: %s", *text);
	if (warnings->omitted)
		fprintf(stderr, "warning: and %zu more\n", warnings->omitted);
}

int output_report(struct output *output, const struct options *options, const struct report *report,
                  struct error *err)
{
	output_warnings(&report->warnings);
	vec_for_each(result, &report->queries)
		output_warnings(&result->warnings);
	if (options->json)
		report_write_json(output->stream, report);
	else
		report_write_text(output->stream, report);

	int rc = output_close(output, err);
	if (rc || !options->fail_on_finding || report->verdict == VERDICT_HEALTHY)
		return rc;
	return report->verdict == VERDICT_FOUND ? STATUS_FINDINGS : STATUS_INCONCLUSIVE;
}

bool output_is_logged_to_journal(void)
{
	struct stat status;
	return getenv("JOURNAL_STREAM") && !fstat(STDERR_FILENO, &status) &&
	       S_ISSOCK(status.st_mode);
}
