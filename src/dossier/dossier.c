#include <zlib.h>

#include "analysis/variance/diagnose.h"
#include "base/base64.h"
#include "dossier/chapters.h"
#include "page/page.h"
#include "report/render.h"

static void end_answer(struct dossier *dossier)
{
	if (dossier->has_open_answer)
		json_write_object_end(&dossier->json);
	dossier->has_open_answer = false;
}

FILE *dossier_answer_with(struct dossier *dossier, const char *route, const char *const *parameters)
{
	struct json_writer *json = &dossier->json;
	end_answer(dossier);
	json_write_object(json, NULL);
	json_write_string(json, "route", route);
	json_write_object(json, "parameters");
	for (; *parameters; parameters += 2)
		json_write_string(json, parameters[0], parameters[1]);
	json_write_object_end(json);
	fputs(",\"answer\":", json->out);
	dossier->has_open_answer = true;
	return json->out;
}

FILE *dossier_answer(struct dossier *dossier, const char *route, const char *parameter,
                     const char *value)
{
	return dossier_answer_with(dossier, route, (const char *[]){ parameter, value, NULL });
}

void dossier_want_trace(struct dossier *dossier, const char *id)
{
	if (*id)
		vec_push(&dossier->wanted_traces, trace_id_parse(slice_of(id)));
}

static void add_report(struct dossier *dossier)
{
	struct report report = *dossier->material.report;
	report.comparison = NULL; /* it grows with the input, and is in /compare within a bound */
	if (report.instrumentation)
		report.instrumentation = dossier_abridge_loop(report.instrumentation);
	report_write_json(dossier_answer(dossier, "/report", NULL, NULL), &report);
	instrumentation_free(report.instrumentation);
}

/* The traces come last, as the others say which they want. */
static void (*const chapters[])(struct dossier *dossier) = {
	add_report,        dossier_add_evidence, dossier_add_lineage, dossier_add_compare,
	dossier_add_model, dossier_add_queries,  dossier_add_traces,
};

static void gather(struct buffer *out, const struct dossier_material *material)
{
	struct dossier dossier = { .material = *material, .json.out = buffer_open(out) };
	json_write_object(&dossier.json, NULL);
	json_write_string(&dossier.json, "command", material->command);
	json_write_string(&dossier.json, "subject", material->subject);
	json_write_array(&dossier.json, "answers");
	for (size_t i = 0; i < ARRAY_LEN(chapters); i++)
		chapters[i](&dossier);
	if (material->own_route)
		fputs(material->own_answer,
		      dossier_answer(&dossier, material->own_route, NULL, NULL));
	end_answer(&dossier);
	json_write_array_end(&dossier.json);
	json_write_object_end(&dossier.json);
	fclose(dossier.json.out);
	vec_free(&dossier.wanted_traces);
}

/* The page's first view is the findings, whichever command wrote it. */
static void diagnose_and_gather(struct buffer *out, struct dossier_material material)
{
	const struct selection *selection = material.selection;
	struct report report = { .trace_count = material.report->trace_count,
		                 .span_count = material.report->span_count };
	warnings_add_all(&report.warnings, &material.report->warnings);
	skew_add(&report.skew, &material.report->skew);
	diagnose_traces(selection->requests.items, selection->requests.count, material.config,
	                &report);
	material.report = &report;
	gather(out, &material);
	report_free(&report);
}

static void append_encoded(struct buffer *out, struct slice json)
{
	uLongf length = compressBound(json.length);
	Bytef *deflated = memory_alloc(length, 1);
	if (compress(deflated, &length, (const Bytef *)json.data, json.length) != Z_OK)
		memory_run_out(); /* its only cause, with a buffer of this size */
	base64_append(out, (struct slice){ (const char *)deflated, length });
	free(deflated);
}

size_t dossier_encoded_size(struct slice json)
{
	struct buffer encoded = { 0 };
	append_encoded(&encoded, json);
	size_t size = encoded.length;
	buffer_free(&encoded);
	return size;
}

void dossier_write_html(FILE *out, const struct dossier_material *material)
{
	struct buffer json = { 0 };
	if (material->is_diagnosed)
		gather(&json, material);
	else
		diagnose_and_gather(&json, *material);

	struct buffer encoded = { 0 };
	append_encoded(&encoded, buffer_slice(&json));
	fwrite(page_html().data, 1, page_html().length, out);
	fprintf(out, "<script id=\"dossier\" type=\"text/plain\">%s</script>\n", encoded.data);
	buffer_free(&encoded);
	buffer_free(&json);
}
