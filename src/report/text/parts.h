/* The sections of the text report, and what they share. */
#pragma once

#include <stdio.h>

#include "result/report.h"

/* `victims` is the finding of the requests that queued behind it; or NULL. */
void text_write_finding(FILE *out, const struct finding *finding, const struct finding *victims,
                        size_t rank);
void text_write_victims(FILE *out, const struct finding *victims); /* accepts NULL */
void text_write_stall(FILE *out, const struct finding *finding);
void text_write_regression(FILE *out, const struct finding *finding);
void text_write_no_regression(FILE *out, const struct comparison *comparison);
void text_write_comparison(FILE *out, const struct comparison *comparison); /* of two sides */
/* With `with_sinks`, also where each request type spends its time. */
void text_write_groups(FILE *out, const struct report *report, bool with_sinks);
void text_write_flows(FILE *out, const struct report *report);
void text_write_loop(FILE *out, const struct instrumentation *loop);
void text_write_query(FILE *out, const struct query_result *result); /* under its text */

/* Pads `text` to a width in characters, where printf would count bytes. */
void text_write_padded(FILE *out, const char *text, size_t width);
size_t text_width(const char *text); /* once escaped */

void text_write_duration(FILE *out, double ns, size_t width);
void text_write_place(FILE *out, struct place place);
/* Ends a list of `count` rows, saying so if fewer were shown, with an empty line. */
void text_end_list(FILE *out, int indent, size_t shown, size_t count);
/* Starts a line of a finding's evidence. Only the first line of a kind shows its label. */
void text_start_line(FILE *out, const char *label, size_t line);
void text_write_wait(FILE *out, const struct wait_summary *wait);
