/* Results as people and scripts read them. Users' text is escaped on its way out, and write errors
 * are left on the stream, for ferror(). docs/report.md describes both forms. */
#pragma once

#include <stdio.h>

#include "result/report.h"

/* The cause in one sentence, its evidence, and what to do next. It leaves out the warnings. */
void report_write_text(FILE *out, const struct report *report);
void report_write_json(FILE *out, const struct report *report);

/* One decision of a loop that began at `start_ns`. */
void step_write_text(FILE *out, const struct step *step, int64_t start_ns);
/* A stall that has just been found; or, with `ended_ns`, one that was none after all. */
void stall_write_news(FILE *out, const struct finding *finding, int64_t elapsed_ns);

/* The critical path of each trace. */
void paths_write_text(FILE *out, const struct trace *traces, size_t count);
void paths_write_json(FILE *out, const struct trace *traces, size_t count,
                      const struct warnings *warnings);
