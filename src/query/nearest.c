#include "query/nearest.h"

#include <ctype.h>

#include "base/edit_distance.h"
#include "query/plan.h"

#define COMPARED_BYTES_MAX 200
#define FAR SIZE_MAX

static size_t fold_case(struct slice text, char out[static COMPARED_BYTES_MAX])
{
	size_t length = MIN(text.length, COMPARED_BYTES_MAX);
	for (size_t i = 0; i < length; i++)
		out[i] = (char)tolower((unsigned char)text.data[i]);
	return length;
}

/* A slip of the finger is nearer than any name that only contains what was typed. */
static size_t distance_between(struct slice typed, struct slice name)
{
	char a[COMPARED_BYTES_MAX] = { 0 };
	char b[COMPARED_BYTES_MAX] = { 0 };
	size_t a_length = fold_case(typed, a);
	size_t b_length = fold_case(name, b);
	size_t distance = edit_distance(a, a_length, b, b_length, 1);
	if (distance <= MAX(2, a_length / 4) && distance < a_length)
		return distance;
	bool is_part = a_length >= 3 && memmem(b, b_length, a, a_length);
	return is_part ? COMPARED_BYTES_MAX + distance : FAR;
}

void nearest_offer(struct nearest *nearest, struct slice name)
{
	for (size_t i = 0; i < MIN(nearest->offered, NEAREST_EXAMPLES_MAX); i++) {
		if (slice_equals(nearest->examples[i], name))
			return;
	}
	if (nearest->offered < NEAREST_EXAMPLES_MAX)
		nearest->examples[nearest->offered] = name;
	nearest->offered++;

	size_t distance = distance_between(nearest->typed, name);
	if (distance < (nearest->best.data ? nearest->distance : FAR)) {
		nearest->best = name;
		nearest->distance = distance;
	}
}

const char *nearest_hint(const struct nearest *nearest, struct arena *arena)
{
	struct buffer hint = { 0 };
	if (nearest->best.data) {
		buffer_printf(&hint, "; did you mean ");
		plan_format_name(nearest->best, &hint);
		buffer_append_char(&hint, '?');
	} else if (nearest->offered) {
		buffer_printf(&hint, "; there %s ", nearest->offered == 1 ? "is" : "are");
		for (size_t i = 0; i < MIN(nearest->offered, NEAREST_EXAMPLES_MAX); i++) {
			buffer_printf(&hint, "%s", i ? ", " : "");
			plan_format_name(nearest->examples[i], &hint);
		}
		buffer_printf(&hint, "%s",
		              nearest->offered > NEAREST_EXAMPLES_MAX ? " and more" : "");
	}
	const char *text = arena_string(arena, buffer_slice(&hint));
	buffer_free(&hint);
	return text;
}
