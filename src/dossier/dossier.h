/* A dossier: what a server would answer to the page's questions, worked out beforehand, so that an
 * HTML report needs none. It is the JSON
 *
 *     {"command", "subject", "answers": [{"route", "parameters": {}, "answer"}]}
 *
 * and follows the page deflated and in base64, where no text in it can be taken for markup. */
#pragma once

#include <stdio.h>

#include "config/config.h"
#include "result/model.h"
#include "result/report.h"
#include "trace/selection.h"

/* What a command had, and what it concluded. All is borrowed. */
struct dossier_material {
	const char *command, *subject;
	const struct config *config;
	const struct selection *selection; /* it may be empty */
	const struct selection *baseline;  /* what that was held against; or NULL */

	const struct report *report;
	bool is_diagnosed; /* else the report is only of reading the input */

	const struct model_report *model;      /* of `model`; else NULL */
	const struct warnings *model_warnings; /* with it */
	const struct query_result *rows;       /* of `query`; else NULL */
	/* Of another command: its JSON, in place of any chapter's answer on that route. */
	const char *own_route, *own_answer;
};

/* Write errors are left on the stream, for ferror(). */
void dossier_write_html(FILE *out, const struct dossier_material *material);
