#include "base/warnings.h"

static bool contains(const struct warnings *warnings, const char *text)
{
	vec_for_each(known, &warnings->texts) {
		if (strcmp(*known, text) == 0)
			return true;
	}
	return false;
}

void warnings_add(struct warnings *warnings, const char *format, ...)
{
	struct arena scratch = { 0 };
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(&scratch, format, arguments);
	va_end(arguments);

	bool is_new = !contains(warnings, text);
	if (is_new && warnings->texts.count < WARNINGS_MAX)
		vec_push(&warnings->texts, arena_string(&warnings->arena, slice_of(text)));
	else if (is_new)
		warnings->omitted++;
	arena_free(&scratch);
}

void warnings_add_all(struct warnings *warnings, const struct warnings *others)
{
	vec_for_each(text, &others->texts)
		warnings_add(warnings, "%s", *text);
	warnings->omitted += others->omitted;
}

void warnings_free(struct warnings *warnings)
{
	vec_free(&warnings->texts);
	arena_free(&warnings->arena);
	warnings->omitted = 0;
}
