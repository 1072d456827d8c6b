#include "formats/ctf/spans/requests.h"

#include "base/text.h"

/* A function is lasting if its mean call takes more than this part of its process's time. */
#define LASTING_PART 0.25
#define NAMES_SHOWN 4

struct tally {
	double total_ns;
	uint64_t count;
	int64_t first_ns, last_ns;
	bool is_left_out;
};

struct survey {
	VEC(struct tally) tallies;
	struct map index;
	VEC(const struct symbol *) left_out;
};

/* Of a function in a process, or with a NULL name, of the whole process. */
static struct tally *tally_of(struct survey *survey, int32_t pid, const struct symbol *name)
{
	uint32_t index =
		map_get_or_add(&survey->index, pid, name ? name->hash : 0, survey->tallies.count);
	if (index == survey->tallies.count)
		vec_push(&survey->tallies, (struct tally){ .first_ns = TIME_MAX_NS });
	return &survey->tallies.items[index];
}

static void tally_add(struct tally *tally, const struct span *span)
{
	tally->total_ns += (double)span_duration_ns(span);
	tally->count++;
	tally->first_ns = MIN(tally->first_ns, span->start_ns);
	tally->last_ns = MAX(tally->last_ns, span->end_ns);
}

static bool is_lasting(struct survey *survey, const struct call *call)
{
	struct tally process = *tally_of(survey, call->pid, NULL);
	struct tally function = *tally_of(survey, call->pid, call->span.name);
	return function.total_ns / (double)function.count >
	       LASTING_PART * (double)(process.last_ns - process.first_ns);
}

/* After a loss, even `main` seems short; but then it never returns. */
static bool holds_requests(struct survey *survey, const struct call *call, const char *operation)
{
	if (operation && name_matches(operation, call->span.name->text))
		return false;
	return (call->span.flags & SPAN_UNFINISHED) || is_lasting(survey, call);
}

static void note_left_out(struct survey *survey, const struct symbol *name)
{
	struct tally *everywhere = tally_of(survey, -1, name);
	if (!everywhere->is_left_out)
		vec_push(&survey->left_out, name);
	everywhere->is_left_out = true;
}

static void warn_of_left_out(const struct survey *survey, struct warnings *warnings)
{
	struct buffer names = { 0 };
	for (size_t i = 0; i < MIN(survey->left_out.count, NAMES_SHOWN); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", survey->left_out.items[i]->text);
	if (survey->left_out.count > NAMES_SHOWN)
		buffer_printf(&names, " and %zu more", survey->left_out.count - NAMES_SHOWN);
	if (names.length)
		warnings_add(
			warnings,
			"the requests are the calls made by functions that last for much of "
			"the recording or never return (%s); --operation FUNCTION chooses others",
			names.data);
	buffer_free(&names);
}

void requests_from_calls(struct call *calls, size_t count, const char *operation,
                         struct span_batch *out, struct warnings *warnings)
{
	struct survey survey = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct span *span = &calls[i].span;
		tally_add(tally_of(&survey, calls[i].pid, NULL), span);
		tally_add(tally_of(&survey, calls[i].pid, span->name), span);
		if (span->parent != SPAN_NONE)
			calls[span->parent].span.descendants++;
	}

	for (size_t i = 0; i < count; i++) {
		struct span *span = &calls[i].span;
		const struct span *caller =
			span->parent == SPAN_NONE ? NULL : &calls[span->parent].span;
		if (caller && caller->id) {
			span->trace = caller->trace;
			span->parent_id = caller->id;
		} else if (span->descendants && holds_requests(&survey, &calls[i], operation)) {
			note_left_out(&survey, span->name);
			span->id = 0;
			continue;
		}
		span->descendants = 0;
		vec_push(&out->spans, *span);
	}
	if (!operation)
		warn_of_left_out(&survey, warnings);
	vec_free(&survey.tallies);
	map_free(&survey.index);
	vec_free(&survey.left_out);
}
