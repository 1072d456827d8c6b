#include "dossier/abridging.h"

#include "base/units.h"
#include "stats/thinning.h"

struct selection dossier_thin_requests(const struct dossier *dossier, size_t max_spans,
                                       struct warnings *warnings)
{
	const struct selection *all = dossier->material.selection;
	size_t span_count = 0;
	vec_for_each(request, &all->requests)
		span_count += request->span_count;

	struct selection kept = { 0 };
	for (size_t i = 0; i < all->requests.count; i++) {
		if (thinning_keeps(i, (double)max_spans / (double)span_count))
			vec_push(&kept.requests, all->requests.items[i]);
	}
	if (kept.requests.count < all->requests.count)
		warnings_add(warnings, "cut: this is of a sample, %s of the %s requests",
		             count_text(kept.requests.count).text,
		             count_text(all->requests.count).text);
	if (dossier->material.baseline && dossier->material.report->comparison)
		warnings_add(warnings, "this is of the later input alone");
	return kept;
}

void dossier_answer_abridged(struct dossier *dossier, struct abridged_answer answer)
{
	struct buffer json = { 0 };
	for (size_t rows = answer.max_rows; rows; rows /= 2) {
		buffer_clear(&json);
		FILE *draft = buffer_open(&json);
		answer.write(draft, answer.subject, rows);
		fclose(draft);
		if (dossier_encoded_size(buffer_slice(&json)) > answer.max_bytes)
			continue;
		fwrite(json.data, 1, json.length,
		       dossier_answer(dossier, answer.route, answer.parameter, answer.value));
		break;
	}
	buffer_free(&json);
}

void dossier_abridge_warnings(struct warnings *out, const struct warnings *warnings, size_t rows,
                              bool is_cut)
{
	if (is_cut)
		warnings_add(out, "cut: to keep this report small, lists end after %s entries",
		             count_text(rows).text);
	size_t kept = MIN(warnings->texts.count, rows);
	for (size_t i = 0; i < kept; i++)
		warnings_add(out, "%s", warnings->texts.items[i]);
	out->omitted += warnings->omitted + warnings->texts.count - kept;
}
