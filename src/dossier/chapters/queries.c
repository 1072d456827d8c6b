/* The trace points that a query can name, and the rows of one that was run. */
#include "base/units.h"
#include "dossier/chapters.h"
#include "query/evaluate/exports.h"
#include "report/points.h"
#include "report/query_render.h"

#define POINTS_MAX 2000
#define ROWS_MAX 10000

static void add_points(struct dossier *dossier)
{
	const struct selection *selection = dossier->material.selection;
	struct catalogue catalogue = { 0 };
	catalogue_add_traces(&catalogue, selection->requests.items, selection->requests.count);
	catalogue_sort(&catalogue);

	struct catalogue shown = catalogue;
	struct warnings warnings = { 0 };
	shown.points.count = MIN(catalogue.points.count, POINTS_MAX);
	if (shown.points.count < catalogue.points.count)
		warnings_add(&warnings, "these are the first %s of %s trace points",
		             count_text(POINTS_MAX).text, count_text(catalogue.points.count).text);
	points_write_json(dossier_answer(dossier, "/query/points", NULL, NULL), &shown, &warnings);
	warnings_free(&warnings);
	catalogue_free(&catalogue);
}

static void add_rows(struct dossier *dossier, const struct query_result *result)
{
	struct query_result shown = *result;
	shown.warnings = (struct warnings){ 0 };
	shown.row_count = MIN(result->row_count, ROWS_MAX);
	if (shown.row_count < result->row_count)
		warnings_add(&shown.warnings, "this report has the first %s of %s rows",
		             count_text(ROWS_MAX).text, count_text(result->row_count).text);
	warnings_add_all(&shown.warnings, &result->warnings);
	query_write_json(dossier_answer(dossier, "/query", NULL, NULL), &shown);
	warnings_free(&shown.warnings);
}

void dossier_add_queries(struct dossier *dossier)
{
	add_points(dossier);
	if (dossier->material.rows)
		add_rows(dossier, dossier->material.rows);
}
