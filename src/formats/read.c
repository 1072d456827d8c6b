/* Gathers what the pipeline made of each file, in the order of the input. */
#include "formats/read.h"

#include "base/text.h"
#include "base/units.h"
#include "base/workers.h"
#include "formats/ctf/read.h"
#include "formats/decode/halves.h"
#include "formats/pipeline.h"

#define SKIPPED_FILES_SHOWN 10

/* The sums over one file's chunks. */
struct tally {
	uint64_t understood, foreign, unmatched, problem_count;
	const char *first_foreign, *first_unmatched, *refusal;
	const char *problems[PROBLEMS_SHOWN];
};

struct gathering {
	struct trace_set *set;
	struct warnings *warnings;
	struct halves halves;
	size_t read_count, skipped_count;
	struct error first_skipped;
};

static struct tally tally_chunks(const struct reading *reading)
{
	struct tally tally = { 0 };
	vec_for_each(item, &reading->chunks) {
		const struct decoded *chunk = *item;
		for (size_t i = 0; tally.problem_count + i < PROBLEMS_SHOWN; i++)
			tally.problems[tally.problem_count + i] = chunk->problems[i];
		tally.problem_count += chunk->problem_count;
		tally.understood += chunk->understood;
		tally.foreign += chunk->foreign;
		if (!tally.first_foreign)
			tally.first_foreign = chunk->first_foreign;
		tally.unmatched += chunk->unmatched;
		if (!tally.first_unmatched)
			tally.first_unmatched = chunk->first_unmatched;
		if (!tally.refusal)
			tally.refusal = chunk->refusal;
	}
	return tally;
}

static void explain_no_traces(const struct reading *reading, const struct tally *tally,
                              struct error *why)
{
	if (reading->is_foreign)
		error_set(why, 0, "%s", reading->reason);
	else if (tally->foreign)
		error_set(why, 0, "not a trace file: it looks like %s", tally->first_foreign);
	else if (tally->problem_count)
		error_set(why, 0, "no span or event could be read: %s", tally->problems[0]);
	else if (tally->unmatched)
		error_set(why, 0, "no line matches --log-pattern; the first is at %s",
		          tally->first_unmatched);
	else if (reading->fault)
		error_set(why, 0, "no span or event could be read: %s", reading->reason);
	else
		error_set(why, 0, "the file holds no spans or events");
}

static void warn_of_losses(const struct reading *reading, const struct tally *tally,
                           struct warnings *warnings)
{
	const char *name = reading->input.name;
	for (size_t i = 0; i < MIN(tally->problem_count, PROBLEMS_SHOWN); i++)
		warnings_add(warnings, "%s: %s", name, tally->problems[i]);
	if (tally->problem_count > PROBLEMS_SHOWN) {
		uint64_t more = tally->problem_count - PROBLEMS_SHOWN;
		warnings_add(warnings, "%s: and %s more problem%s", name, count_text(more).text,
		             plural(more));
	}
	if (tally->foreign)
		warnings_add(warnings,
		             "%s: skipped %s record%s without spans; the first looks like %s", name,
		             count_text(tally->foreign).text, plural(tally->foreign),
		             tally->first_foreign);
	if (tally->unmatched)
		warnings_add(warnings,
		             "%s: skipped %s line%s that --log-pattern does not match; the first "
		             "is at %s",
		             name, count_text(tally->unmatched).text, plural(tally->unmatched),
		             tally->first_unmatched);
	if (reading->fault)
		warnings_add(warnings, "%s: %s; the spans that were whole have been read", name,
		             reading->reason);
}

static void skip_file(struct gathering *gathering, const char *name, const struct error *why)
{
	if (!gathering->skipped_count)
		error_set(&gathering->first_skipped, 0, "%s: %s", name, why->message);
	if (gathering->skipped_count++ < SKIPPED_FILES_SHOWN)
		warnings_add(gathering->warnings, "%s: skipped: %s", name, why->message);
}

static int gather_file(struct gathering *gathering, struct reading *reading, struct error *err)
{
	const char *name = reading->input.name;
	struct tally tally = tally_chunks(reading);
	if (reading->fault && reading->fault != STREAM_DAMAGED)
		return error_set(err, reading->fault, "%s: %s", name, reading->reason);
	if (tally.refusal)
		return error_set(err, -EINVAL, "%s: %s", name, tally.refusal);
	if (!tally.understood) {
		struct error why;
		explain_no_traces(reading, &tally, &why);
		if (!reading->input.in_folder)
			return error_set(err, -EINVAL, "%s: %s", name, why.message);
		skip_file(gathering, name, &why);
		return 0;
	}

	gathering->read_count++;
	warn_of_losses(reading, &tally, gathering->warnings);
	vec_for_each(chunk, &reading->chunks) {
		vec_for_each(half, &(*chunk)->halves)
			halves_add(&gathering->halves, half);
		trace_set_add(gathering->set, &(*chunk)->batch);
	}
	return 0;
}

static int gather(struct reading *readings, size_t count, size_t read_before, struct trace_set *set,
                  struct warnings *warnings, struct error *err)
{
	struct gathering gathering = { .set = set,
		                       .warnings = warnings,
		                       .read_count = read_before };
	int rc = 0;
	for (size_t i = 0; i < count; i++) {
		if (!rc)
			rc = gather_file(&gathering, &readings[i], err);
		reading_free(&readings[i]);
	}
	halves_finish(&gathering.halves, set);
	if (rc)
		return rc;

	size_t skipped = gathering.skipped_count;
	if (skipped > SKIPPED_FILES_SHOWN)
		warnings_add(warnings, "%s files in all were skipped for holding no traces",
		             count_text(skipped).text);
	if (skipped && !gathering.read_count)
		return error_set(err, -EINVAL, "found no trace file among %s file%s; %s",
		                 count_text(skipped).text, plural(skipped),
		                 gathering.first_skipped.message);
	return 0;
}

static int check_options(const struct read_options *options, struct error *err)
{
	int rc = 0;
	for (size_t i = 0; i < options->column_count && !rc; i++)
		rc = formats_check_column(options->columns[i], err);
	return !rc && options->log_pattern ? formats_check_log_pattern(options, err) : rc;
}

/* Reading always has an event log: if not the caller's, then one that ends up as spans. */
static struct read_options with_log(const struct read_options *options)
{
	struct read_options complete = *options;
	complete.log = options->log ? options->log : event_log_new();
	return complete;
}

static int finish_log(int rc, const struct read_options *options, struct event_log *log,
                      struct trace_set *set, struct warnings *warnings)
{
	if (!rc && event_log_request_count(log))
		progress_stage(options->progress, "finding segments", 0);
	if (!rc)
		event_log_settle(log, options->skew, warnings);
	if (!rc && !options->log)
		event_log_add_spans(log, set);
	if (!options->log)
		event_log_free(log);
	return rc;
}

static int read_listing(struct listing *listing, const struct read_options *options,
                        struct trace_set *set, struct warnings *warnings, struct error *err)
{
	int ctf_count = ctf_read(listing, options, set, warnings, err);
	if (ctf_count < 0)
		return ctf_count;

	size_t count = listing->inputs.count + options->further_input_count;
	struct reading *readings = NEW(struct reading, count);
	struct reading *next = readings;
	vec_for_each(input, &listing->inputs)
		(next++)->input = *input;
	for (size_t i = 0; i < options->further_input_count; i++, next++) {
		const struct memory_input *input = &options->further_inputs[i];
		struct slice bytes = buffer_slice(&input->bytes);
		next->input.name = input->name;
		next->memory = arena_duplicate(&listing->arena, &bytes, 1, sizeof(bytes));
	}

	progress_stage(options->progress, "reading", listing->has_pipe ? 0 : listing->total_bytes);
	struct read_options complete = with_log(options);
	pipeline_run(readings, count, &complete, workers_count());
	int rc = gather(readings, count, ctf_count, set, warnings, err);
	free(readings);
	return finish_log(rc, options, complete.log, set, warnings);
}

int formats_read(const char *const *inputs, size_t input_count, const struct read_options *options,
                 struct trace_set *set, struct warnings *warnings, struct error *err)
{
	struct listing listing = { 0 };
	int rc = check_options(options, err);
	for (size_t i = 0; i < input_count && !rc; i++)
		rc = listing_add(&listing, inputs[i], warnings, err);
	if (!rc)
		rc = read_listing(&listing, options, set, warnings, err);
	listing_free(&listing);
	return rc;
}

int formats_read_memory(const char *name, struct slice bytes, const struct read_options *options,
                        struct trace_set *set, struct warnings *warnings, struct error *err)
{
	int rc = check_options(options, err);
	if (rc)
		return rc;
	struct reading reading = { .input.name = name, .memory = &bytes };
	struct read_options complete = with_log(options);
	pipeline_run(&reading, 1, &complete, 1);
	rc = gather(&reading, 1, 0, set, warnings, err);
	return finish_log(rc, options, complete.log, set, warnings);
}
