/* The evidence on one group, from its latest stored traces. */
#include "report/json/evidence.h"
#include "analysis/evidence/evidence.h"
#include "server/analyst/reporter/choice.h"
#include "server/api/recording.h"

#define SAMPLE_SIZE 1500
#define DEFAULT_MAX_SPANS 100000 /* an open page asks over and over */

/* The store knows requests by type, and an expectation puts " [...]" after that. */
static bool is_part_of(const char *group, const struct symbol *type)
{
	bool has_failed = slice_ends_with(symbol_slice(type), FAILED_GROUP_SUFFIX);
	size_t length = type->length - (has_failed ? strlen(FAILED_GROUP_SUFFIX) : 0);
	return has_failed == slice_ends_with(slice_of(group), FAILED_GROUP_SUFFIX) &&
	       !strncmp(group, type->text, length) && !strncmp(group + length, " [", 2);
}

/* Leaves `type` NULL if the store has no such requests. */
static int find_type(struct call *call, const char *group, const struct symbol **type)
{
	struct summary_request request = { .filter.range = call->parameters.rows.range };
	struct group_summaries summaries = { 0 };
	int rc = store_summarize(call->store, &request, &summaries, &call->err);
	vec_for_each(summary, &summaries.groups) {
		bool matches =
			!strcmp(group, summary->group->text) || is_part_of(group, summary->group);
		if (matches && (!*type || summary->group->length > (*type)->length))
			*type = summary->group;
	}
	group_summaries_free(&summaries);
	return rc;
}

static void respond(struct call *call, const struct selection *selection, const char *group,
                    const struct symbol *type)
{
	struct evidence_source source;
	evidence_source_init(&source, selection, call->config);
	/* The store's overflow is of many types. */
	request_list all = { 0 };
	vec_for_each(request, &source.table.requests)
		vec_push(&all, request);
	const request_list *members =
		type && group_is_overflow(type) ? &all : evidence_source_group(&source, group);

	struct evidence_options options = { call->parameters.finding_id, SAMPLE_SIZE };
	struct evidence evidence = evidence_gather(&source, members, options);
	evidence.type = type;
	FILE *out = call_respond_json(call);
	evidence_write_json(out, &evidence, &call->report.warnings);
	fclose(out);
	evidence_free(&evidence);
	vec_free(&all);
	evidence_source_free(&source);
}

int answer_evidence(struct call *call)
{
	struct parameters *parameters = &call->parameters;
	const char *group = parameters->rows.group;
	if (!group)
		return call_blame(call, error_set(&call->err, -EINVAL,
		                                  "give a group, as the report names it"));
	parameters->max_spans = parameters->max_spans ?: DEFAULT_MAX_SPANS;

	const struct symbol *type = NULL;
	struct recording recording = { 0 };
	int rc = call_default_to_window(call) ?: find_type(call, group, &type);
	if (!rc && type) {
		parameters->rows.group = type->text;
		rc = recording_load(&recording, call);
	}
	if (!rc) {
		symbol_lease_enter(&call->lease);
		respond(call, &recording.selection, group, type);
	}
	recording_free(&recording);
	return rc;
}
