/* The evidence for each finding, then on the other groups, largest first, while there is room. */
#include "analysis/evidence/evidence.h"
#include "dossier/chapters.h"
#include "report/json/evidence.h"

#define ENCODED_BYTES_MAX 1300000
#define ANSWERS_MAX 100 /* each looks for queues among all requests */
#define SAMPLE_SIZE_MAX 1500
#define SAMPLE_SIZE_MIN 200
#define SAMPLED_IN_ALL 15000 /* for the findings, and again for the other groups */
#define OTHERS_EXAMPLE_STRIDE 12

struct chapter {
	struct dossier *dossier;
	struct evidence_source source;
	size_t answer_count, encoded_bytes;
};

static size_t sample_size_for(size_t answer_count)
{
	return MAX(MIN(SAMPLED_IN_ALL / answer_count, SAMPLE_SIZE_MAX), SAMPLE_SIZE_MIN);
}

/* The slowest request of every so many bins, for the links of a range. */
static void want_examples(struct dossier *dossier, const struct evidence *evidence, size_t stride)
{
	size_t filled = 0;
	for (size_t bin = EVIDENCE_BINS; bin-- > 0;) {
		const char *id = evidence->bins[bin].slowest.trace.text;
		if (*id && filled++ % stride == 0)
			dossier_want_trace(dossier, id);
	}
}

static void add_answer(struct chapter *chapter, const struct symbol *group,
                       struct evidence_options options)
{
	if (chapter->answer_count++ >= ANSWERS_MAX || chapter->encoded_bytes > ENCODED_BYTES_MAX)
		return;
	struct evidence evidence = evidence_gather(
		&chapter->source, evidence_source_group(&chapter->source, group->text), options);
	struct buffer answer = { 0 };
	FILE *out = buffer_open(&answer);
	evidence_write_json(out, &evidence, &(struct warnings){ 0 });
	fclose(out);
	want_examples(chapter->dossier, &evidence, options.finding_id ? 1 : OTHERS_EXAMPLE_STRIDE);
	evidence_free(&evidence);

	struct short_text id = finding_id_text(options.finding_id);
	const char *parameters[] = { "group", group->text, options.finding_id ? "finding" : NULL,
		                     id.text, NULL };
	chapter->encoded_bytes += dossier_encoded_size(buffer_slice(&answer));
	if (chapter->encoded_bytes <= ENCODED_BYTES_MAX)
		fputs(answer.data, dossier_answer_with(chapter->dossier, "/evidence", parameters));
	buffer_free(&answer);
}

/* The page shows a group with its first such finding. */
static bool has_evidence(const struct finding *finding)
{
	return finding->group && finding->kind != FINDING_REGRESSION;
}

static bool has_finding(const struct report *report, const struct symbol *group)
{
	vec_for_each(finding, &report->findings) {
		if (has_evidence(finding) && finding->group == group)
			return true;
	}
	return false;
}

void dossier_add_evidence(struct dossier *dossier)
{
	const struct dossier_material *material = &dossier->material;
	const struct report *report = material->report;
	struct chapter chapter = { .dossier = dossier };
	evidence_source_init(&chapter.source, material->selection, material->config);
	vec_for_each(finding, &report->findings) {
		struct evidence_options options = { finding_id(finding),
			                            sample_size_for(report->findings.count) };
		if (has_evidence(finding))
			add_answer(&chapter, finding->group, options);
	}
	vec_for_each(group, &report->groups) {
		struct evidence_options options = { 0, sample_size_for(report->groups.count) };
		if (group->parent == GROUP_NONE && !has_finding(report, group->name))
			add_answer(&chapter, group->name, options);
	}
	evidence_source_free(&chapter.source);
}
