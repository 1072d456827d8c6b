#include "analysis/model/change.h"

#include "base/edit_distance.h"
#include "base/units.h"

#define FACTOR_MAX 1e6
#define ADDED_MAX_NS (1000000 * NS_PER_S)
#define COMPARED_BYTES_MAX 256

static bool parse_amount(struct slice amount, struct change *change)
{
	if (slice_ends_with(amount, "x"))
		return slice_to_double(slice_range(amount, 0, amount.length - 1),
		                       &change->factor) &&
		       change->factor >= 0 && change->factor <= FACTOR_MAX;

	bool is_negative = slice_starts_with(amount, "-");
	if ((!is_negative && !slice_starts_with(amount, "+")) ||
	    !duration_parse(slice_range(amount, 1, amount.length), &change->added_ns) ||
	    change->added_ns > ADDED_MAX_NS)
		return false;
	change->added_ns *= is_negative ? -1 : 1;
	return true;
}

int change_parse(const char *text, struct change *out, struct error *err)
{
	const char *equals = strrchr(text, '=');
	struct change change = { .factor = 1 };
	if (!equals || equals == text || !parse_amount(slice_trim(slice_of(equals + 1)), &change))
		return error_set(
			err, -EINVAL,
			"--what-if '%s': expected SEGMENT=+100ms, SEGMENT=-20ms or SEGMENT=0.5x",
			text);
	change.segment = symbol_intern(slice_trim(slice_range(slice_of(text), 0, equals - text)));
	*out = change;
	return 0;
}

/* A name that holds the typed one, as when the service was left out, is nearer than any other. */
static size_t distance_between(const struct symbol *typed, const struct symbol *name)
{
	size_t distance = edit_distance(typed->text, MIN(typed->length, COMPARED_BYTES_MAX),
	                                name->text, MIN(name->length, COMPARED_BYTES_MAX), 1);
	return distance + (strstr(name->text, typed->text) ? 0 : COMPARED_BYTES_MAX);
}

int change_check(const struct change *change, const struct execution_source *source,
                 struct error *err)
{
	const char *nearest = "none";
	size_t least = SIZE_MAX;
	for (size_t kind = 0; kind < source->kind_count; kind++) {
		const struct symbol *name = source->kinds[kind].name;
		if (name == change->segment)
			return 0;
		size_t distance = distance_between(change->segment, name);
		if (distance < least) {
			least = distance;
			nearest = name->text;
		}
	}
	return error_set(err, -ENOENT, "--what-if: there is no segment '%s'; the nearest is '%s'",
	                 change->segment->text, nearest);
}

struct change *changes_by_kind(const struct execution_source *source, const change_list *list)
{
	if (!list->count)
		return NULL;
	struct change *changes = NEW(struct change, source->kind_count);
	for (size_t kind = 0; kind < source->kind_count; kind++) {
		struct change *sum = &changes[kind];
		sum->factor = 1;
		vec_for_each(change, list) {
			if (change->segment != source->kinds[kind].name)
				continue;
			sum->segment = change->segment;
			sum->factor *= change->factor;
			sum->added_ns += change->added_ns;
		}
	}
	return changes;
}

int changes_parse(const char *const *texts, size_t count, change_list *out, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct change change;
		int rc = change_parse(texts[i], &change, err);
		if (rc)
			return rc;
		vec_push(out, change);
	}
	return 0;
}
