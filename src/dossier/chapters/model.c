/* /model, of all requests and of the largest types, each with a grid of what-ifs. */
#include "analysis/edges/grouping.h"
#include "analysis/model/infer.h"
#include "analysis/model/span_source.h"
#include "dossier/abridging.h"
#include "report/model_render.h"

#define SAMPLE_SPANS 100000
#define TYPES_MAX 8
#define WHOLE_BYTES_MAX 160000
#define TYPE_BYTES_MAX 35000
#define SEGMENTS_MAX 1000

struct subject {
	const struct model_report *model;
	const struct warnings *warnings;
};

static bool is_listed(const struct map *segments, const struct symbol *name)
{
	return map_get(segments, name->hash, 0) != MAP_MISSING;
}

static relation_list relations_among(const struct map *segments, const relation_list *relations)
{
	relation_list kept = { 0 };
	vec_for_each(relation, relations) {
		if (is_listed(segments, relation->first) && is_listed(segments, relation->second))
			vec_push(&kept, *relation);
	}
	return kept;
}

/* The segments with the most time on the critical path, and what the page shows of them. */
static struct model_report abridge(const struct model_report *whole, size_t rows, bool *is_cut)
{
	struct model_report brief = {
		.request_count = whole->request_count,
		.sampled_count = whole->sampled_count,
		.latency = whole->latency,
		.slow_count = whole->slow_count,
		.slow_mean_ns = whole->slow_mean_ns,
		.rest_mean_ns = whole->rest_mean_ns,
		.predicted = whole->predicted,
		.grid.latency = whole->grid.latency,
	};
	struct map segments = { 0 };
	*is_cut = whole->segments.count > rows;
	for (size_t i = 0; i < MIN(whole->segments.count, rows); i++) {
		vec_push(&brief.segments, whole->segments.items[i]);
		map_set(&segments, whole->segments.items[i].name->hash, 0, 0);
	}
	brief.happens_before = relations_among(&segments, &whole->happens_before);
	brief.mutual_exclusion = relations_among(&segments, &whole->mutual_exclusion);
	brief.calls = relations_among(&segments, &whole->calls);
	for (size_t i = 0; i < MIN(whole->pipelines.count, rows); i++)
		vec_push(&brief.pipelines, whole->pipelines.items[i]);
	vec_for_each(change, &whole->changes)
		vec_push(&brief.changes, *change);
	vec_for_each(prediction, &whole->grid.predictions) {
		if (is_listed(&segments, prediction->change.segment))
			vec_push(&brief.grid.predictions, *prediction);
	}
	map_free(&segments);
	return brief;
}

static void write_abridged(FILE *out, const void *context, size_t rows)
{
	const struct subject *subject = context;
	bool is_cut = false;
	struct model_report brief = abridge(subject->model, rows, &is_cut);
	struct warnings warnings = { 0 };
	dossier_abridge_warnings(&warnings, subject->warnings, rows, is_cut);
	model_write_json(out, &brief, &(struct skew){ 0 }, &warnings);
	warnings_free(&warnings);
	model_report_free(&brief);
}

/* `type` is NULL for all. */
static void add_model(struct dossier *dossier, const char *type, struct subject subject)
{
	struct abridged_answer answer = {
		.route = "/model",
		.parameter = type ? "group" : NULL,
		.value = type,
		.write = write_abridged,
		.subject = &subject,
		.max_rows = SEGMENTS_MAX,
		.max_bytes = type ? TYPE_BYTES_MAX : WHOLE_BYTES_MAX,
	};
	dossier_answer_abridged(dossier, answer);
}

/* Where there is nothing to learn from, there is no answer, and the page says so. */
static void learn(struct dossier *dossier, const char *type, const request_list *requests,
                  const struct warnings *sampling)
{
	struct span_source spans = { 0 };
	vec_for_each(request, requests)
		span_source_add(&spans, (*request)->trace);
	struct warnings warnings = { 0 };
	warnings_add_all(&warnings, sampling);
	struct model_report model = { 0 };
	struct error err;
	if (!model_infer(&spans.source, (struct inference_options){ .wants_grid = true }, &model,
	                 &warnings, &err))
		add_model(dossier, type, (struct subject){ &model, &warnings });
	model_report_free(&model);
	warnings_free(&warnings);
	span_source_free(&spans);
}

static void learn_all(struct dossier *dossier, const struct edge_table *table,
                      const struct warnings *sampling)
{
	request_list all = edge_table_list_requests(table);
	learn(dossier, NULL, &all, sampling);
	vec_free(&all);
}

static void learn_types(struct dossier *dossier, const struct edge_table *table,
                        const struct warnings *sampling)
{
	struct partition types = group_by_type(table);
	size_t count = dossier->material.report->groups.count > 1 ? types.parts.count : 0;
	for (size_t i = 0; i < MIN(count, TYPES_MAX); i++)
		learn(dossier, types.parts.items[i].name->text, &types.parts.items[i].members,
		      sampling);
	partition_free(&types);
}

void dossier_add_model(struct dossier *dossier)
{
	const struct dossier_material *material = &dossier->material;
	struct warnings sampling = { 0 };
	struct selection sample = dossier_thin_requests(dossier, SAMPLE_SPANS, &sampling);
	struct edge_table table = { .config = material->config };
	vec_for_each(request, &sample.requests)
		edge_table_add(&table, request, NULL);

	if (material->model)
		add_model(dossier, NULL,
		          (struct subject){ material->model, material->model_warnings });
	else
		learn_all(dossier, &table, &sampling);
	learn_types(dossier, &table, &sampling);

	edge_table_free(&table);
	selection_free(&sample);
	warnings_free(&sampling);
}
