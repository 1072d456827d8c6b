#include "report/wording.h"

#include "base/units.h"

#define QUEUE_PART_MIN 0.8

/* The place, narrowed to the stretch between two of its calls where that is known. */
static void append_stretch(struct buffer *out, const struct finding *finding)
{
	const struct symbol *after = finding->after.name;
	const struct symbol *before = finding->before.name;
	place_describe(out, finding->place);
	if (finding->is_spread)
		buffer_printf(out, ", with all that it calls,");
	else if (finding->within)
		buffer_printf(out, ", in %s,", finding->within->text);
	else if (finding->unfinished)
		return;
	else if (after && after == before)
		buffer_printf(out, ", between calls of %s,", after->text);
	else if (after && before)
		buffer_printf(out, ", between %s and %s,", after->text, before->text);
	else if (after || before)
		buffer_printf(out, ", %s %s,", after ? "after" : "before",
		              after ? after->text : before->text);
	else if (finding->has_children && !finding->place.callee.name)
		buffer_printf(out, " itself");
}

static const struct bin *slowest_bin(const struct finding *finding)
{
	const struct bin *slowest = finding->bins;
	for (size_t i = 1; i < finding->bin_count; i++) {
		if (finding->bins[i].mean_ns > slowest->mean_ns)
			slowest = &finding->bins[i];
	}
	return slowest;
}

/* A recorded queue length ranks above concurrency, and says the same. */
static bool is_queue(const struct finding *finding)
{
	for (size_t i = 0; i < finding->variable_count; i++) {
		if (finding->variables[i].source == VARIABLE_CONCURRENCY)
			return finding->variables[i].explained >=
			       QUEUE_PART_MIN * finding->variables[0].explained;
	}
	return false;
}

static bool is_optional_call(const struct finding *finding)
{
	return finding->bin_count == 2 && strcmp(finding->bins[0].label, "0") == 0 &&
	       strcmp(finding->bins[1].label, "1") == 0;
}

/* Every function has a "return" and an "arg0", so those names need their owner's. */
static void append_variable(struct buffer *out, const struct variable *variable)
{
	const char *name = variable->name->text;
	bool is_position =
		strncmp(name, "arg", 3) == 0 && name[3] >= '0' && name[3] <= '9' && !name[4];
	if (variable->name == SYMBOL("return"))
		buffer_printf(out, "the result of %s", variable->owner.name->text);
	else if (is_position)
		buffer_printf(out, "%s of %s", name, variable->owner.name->text);
	else
		buffer_printf(out, "%s", name);
}

static void append_condition(struct buffer *out, const struct finding *finding)
{
	const struct variable *variable = finding->variables;
	if (variable->owner.name != finding->place.operation.name)
		append_variable(out, variable);
	else
		buffer_printf(out, "%s",
		              variable->name == SYMBOL("return") ? "its result"
		                                                 : variable->name->text);
}

static void append_dependence(struct buffer *out, const struct finding *finding)
{
	const struct variable *variable = finding->variables;
	if (is_queue(finding)) {
		buffer_printf(out, "they queue behind each other in ");
		place_describe(out, finding->place);
		if (variable->source != VARIABLE_CONCURRENCY && finding->bin_count)
			buffer_printf(out, ", where the slowest find %s at %s",
			              variable->name->text, slowest_bin(finding)->label);
	} else if (variable->source == VARIABLE_REPEATS) {
		buffer_printf(out, "they call ");
		frame_describe(out, variable->owner);
		buffer_printf(out, is_optional_call(finding) ? ", which the others do not"
		                                             : " more often");
	} else if (finding->bin_count) {
		append_stretch(out, finding);
		buffer_printf(out, " takes longer when ");
		append_condition(out, finding);
		buffer_printf(out, " is %s", slowest_bin(finding)->label);
	} else {
		append_stretch(out, finding);
		buffer_printf(out, " takes a time that depends on ");
		append_condition(out, finding);
	}
}

static const char *tense_of(const struct finding *finding)
{
	return finding->ended_ns ? "were" : "are";
}

static void append_slowness(struct buffer *out, const struct finding *finding)
{
	buffer_printf(out, "%s requests %s consistently slow because ", finding->group->text,
	              tense_of(finding));
	append_stretch(out, finding);
	buffer_printf(out, " takes %s of their %s.", duration_text(finding->impact_ns).text,
	              duration_text(finding->latency.mean_ns).text);
	wording_wait(out, &finding->wait);
}

static void append_variance(struct buffer *out, const struct finding *finding)
{
	buffer_printf(out, "Some %s requests %s slow because ", finding->group->text,
	              tense_of(finding));
	if (finding_is_symptom(finding) && !finding->waits_for_others) {
		buffer_printf(out, "they wait %s while their thread in %s serves other requests",
		              duration_text(finding->tail_ns).text, finding->blamed.service->text);
	} else if (finding_is_explained(finding)) {
		append_dependence(out, finding);
	} else {
		append_stretch(out, finding);
		buffer_printf(out, " takes %s in the slowest, against %s in the rest",
		              duration_text(finding->tail_ns).text,
		              duration_text(finding->usual_ns).text);
	}
	buffer_append_char(out, '.');
	wording_wait(out, &finding->wait);
}

static void append_advice_on_variable(struct buffer *out, const struct finding *finding)
{
	const struct variable *variable = finding->variables;
	switch (is_queue(finding) ? VARIABLE_CONCURRENCY : variable->source) {
	case VARIABLE_CONCURRENCY:
		buffer_printf(out,
		              "Look for a lock, pool or semaphore that limits %s; raise the limit, "
		              "or hold it for less time.",
		              finding->blamed.name->text);
		break;
	case VARIABLE_REPEATS:
		if (is_optional_call(finding))
			buffer_printf(out, "Find what decides whether %s is called.",
			              variable->owner.name->text);
		else
			buffer_printf(
				out,
				"Find the loop or retry that repeats %s, and batch or bound it.",
				variable->owner.name->text);
		break;
	case VARIABLE_PROCESS:
		buffer_printf(out,
		              "Compare the slow instances of %s with the others: their load, "
		              "neighbours, version and settings.",
		              variable->owner.service->text);
		break;
	case VARIABLE_ATTRIBUTE:
	case VARIABLE_METRIC:
		buffer_printf(out, "Find what decides ");
		append_variable(out, variable);
		buffer_printf(out,
		              ". If the difference is by design, add an expectation with `by: %s` "
		              "to a --config file.",
		              variable->name->text);
		break;
	}
}

void wording_link_next_step(struct buffer *out, const char *blamed_service)
{
	buffer_printf(out,
	              "The time passes outside both ends' spans: check the network, proxies "
	              "and connection pools around %s, and whether it is short of CPU.",
	              blamed_service);
}

/* Where the time is not the place's own doing, or the search is not over. */
static bool advise_to_look_elsewhere(struct buffer *out, const struct finding *finding)
{
	const char *service = finding->blamed.service->text;
	const char *operation = finding->blamed.name->text;
	if (finding->waits_for_others)
		buffer_printf(out,
		              "They may be queuing behind the slow requests of %s, so look at "
		              "those first.",
		              finding->place.callee.service->text);
	else if (finding_is_symptom(finding))
		buffer_printf(out,
		              "Look at the other findings in %s first. If there are none, its "
		              "event loop is too busy.",
		              service);
	else if (finding->blamed.name == SYMBOL(SET_ASIDE_NAME))
		buffer_printf(out,
		              "No thread works for them meanwhile. Look in their handler for a "
		              "timer, a channel, or a lock that %s's runtime manages.",
		              service);
	else if (finding->is_call)
		buffer_printf(out, "The time passes in the process at the other end. If that is on "
		                   "this host, attach to it too, or name it with --spread-to.");
	else if (finding->unfinished)
		buffer_printf(out,
		              "The search had not reached the bottom of %s; give it more requests "
		              "or a larger --budget.",
		              operation);
	else
		return false;
	return true;
}

static void advise_on_unexplained(struct buffer *out, const struct finding *finding)
{
	const char *service = finding->blamed.service->text;
	const char *operation = finding->blamed.name->text;
	if (finding->is_spread)
		buffer_printf(out,
		              "No one call stands out, so look for what stops all of %s: garbage "
		              "collection, a CPU limit, swapping.",
		              service);
	else if (finding->place.callee.name)
		wording_link_next_step(out, service);
	else if (finding->kind == FINDING_SLOW)
		buffer_printf(out,
		              "If %s should not take this long, profile it. If it should, list it "
		              "under `ignore` in a --config file.",
		              operation);
	else if (finding->is_native && !finding->is_function)
		buffer_printf(out,
		              "No function stood out in it. Check whether %s is short of CPU, or "
		              "waits for another of its threads.",
		              service);
	else if (finding->is_function)
		buffer_printf(out,
		              "No argument explains it. Look in %s for what it waits for, or for a "
		              "loop whose length varies.",
		              operation);
	else
		buffer_printf(out,
		              "Nothing recorded explains it. Add spans or variables inside %s, and "
		              "read the logs of %s for the example traces.",
		              operation, service);
}

static void advise_on_place(struct buffer *out, const struct finding *finding)
{
	if (advise_to_look_elsewhere(out, finding) || wording_wait_next_step(out, finding))
		return;
	if (finding_is_explained(finding))
		append_advice_on_variable(out, finding);
	else
		advise_on_unexplained(out, finding);
}

typedef void sentence_writer(struct buffer *out, const struct finding *finding);

static const struct {
	sentence_writer *cause, *next_step;
} writers[] = {
	[FINDING_VARIANCE] = { append_variance, advise_on_place },
	[FINDING_SLOW] = { append_slowness, advise_on_place },
	[FINDING_ANOMALY] = { wording_anomaly_cause, wording_anomaly_next_step },
	[FINDING_STALL] = { wording_stall_cause, wording_stall_next_step },
	[FINDING_REGRESSION] = { wording_regression_cause, wording_regression_next_step },
};

void wording_cause(struct buffer *out, const struct finding *finding)
{
	writers[finding->kind].cause(out, finding);
}

void wording_next_step(struct buffer *out, const struct finding *finding)
{
	writers[finding->kind].next_step(out, finding);
}
