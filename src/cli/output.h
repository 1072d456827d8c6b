/* Where results go: a file, or standard output where the path is NULL or "-". */
#pragma once

#include "cli/options.h"
#include "result/report.h"

struct output {
	FILE *stream;
	const char *name;
};

/* That no two results would go to one place. An error is wrong usage. */
int output_check_flags(const struct options *options, struct error *err);

int output_open(struct output *output, const char *path, struct error *err);
/* Fails if any write did. */
int output_close(struct output *output, struct error *err);

void output_warnings(const struct warnings *warnings); /* on standard error */
/* Of standard error. Many can read the system's journal, so no token goes there. */
bool output_is_logged_to_journal(void);

/* Writes the report and its warnings, and closes the output. Returns the exit status that the
 * report calls for, or a negative errno. */
int output_report(struct output *output, const struct options *options, const struct report *report,
                  struct error *err);
