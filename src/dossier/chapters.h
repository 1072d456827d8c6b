/* Each chapter adds the answers that one view needs. It keeps them within a bound, whatever the
 * size of the input, and says what it has left out. */
#pragma once

#include "base/json_writer.h"
#include "dossier/dossier.h"

struct dossier {
	struct dossier_material material; /* its report is diagnosed */
	struct json_writer json;
	bool has_open_answer;
	/* The traces that chapters link to, the most needed first, for the chapter that embeds
	 * traces. They are in the material's `selection`, or in its `baseline`. */
	VEC(struct trace_id) wanted_traces;
};

/* Begins the answer to GET /api/v1/ROUTE?PARAMETER=VALUE, where the parameter may be NULL. Write
 * one JSON value to the stream, and leave it open. */
FILE *dossier_answer(struct dossier *dossier, const char *route, const char *parameter,
                     const char *value);
/* The same with several parameters: names and values in turn, up to a NULL name. */
FILE *dossier_answer_with(struct dossier *dossier, const char *route,
                          const char *const *parameters);

void dossier_want_trace(struct dossier *dossier, const char *id); /* which may be empty */

/* The bytes that this JSON would add to a report. */
size_t dossier_encoded_size(struct slice json);

/* A copy within its bound, for the report. */
struct instrumentation *dossier_abridge_loop(const struct instrumentation *whole);

void dossier_add_compare(struct dossier *dossier);
void dossier_add_evidence(struct dossier *dossier);
void dossier_add_lineage(struct dossier *dossier); /* only asks for traces */
void dossier_add_model(struct dossier *dossier);
void dossier_add_queries(struct dossier *dossier);
void dossier_add_traces(struct dossier *dossier);
