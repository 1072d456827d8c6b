#include "node/outside/stacks/jit_names.h"

#include "base/buffer.h"

static bool cut_prefix(struct slice *text, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (slice_starts_with(*text, prefixes[i])) {
			*text = slice_range(*text, strlen(prefixes[i]), text->length);
			return true;
		}
	}
	return false;
}

/* Takes ":12" off the end. */
static int64_t cut_number(struct slice *text)
{
	const char *colon = memrchr(text->data, ':', text->length);
	size_t at = colon ? (size_t)(colon - text->data) : 0;
	int64_t number;
	if (!colon || !slice_to_int(slice_range(*text, at + 1, text->length), &number))
		return 0;
	text->length = at;
	return number > 0 && number <= UINT32_MAX ? number : 0;
}

/* Names and paths may both have spaces. */
static size_t find_script(struct slice text)
{
	static const char *const starts[] = { " /", " file:", " node:" };
	for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
		const char *start = memmem(text.data, text.length, starts[i], strlen(starts[i]));
		if (start)
			return start - text.data;
	}
	const char *space = memrchr(text.data, ' ', text.length);
	return space ? (size_t)(space - text.data) : text.length;
}

static const struct symbol *name_anonymous(struct source_line source)
{
	struct buffer text = { 0 };
	buffer_printf(&text, "(anonymous)");
	if (source.file)
		buffer_printf(&text, " %s:%u", basename(source.file->text), source.line);
	const struct symbol *name = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return name;
}

/* "*total /srv/cart.js:12:15". The first character tells which compiler made it. */
static struct jit_name parse_javascript(struct slice text)
{
	static const char *const tiers[] = { "*'", "+'", "*", "~", "^", "+" };
	static const char *const schemes[] = { "file://" };
	cut_prefix(&text, tiers, ARRAY_LEN(tiers));
	size_t space = find_script(text);
	struct slice script = slice_range(text, MIN(space + 1, text.length), text.length);
	int64_t column = cut_number(&script);
	int64_t line = cut_number(&script) ?: column;
	cut_prefix(&script, schemes, ARRAY_LEN(schemes));

	struct source_line source = { script.length ? symbol_intern(script) : NULL, line };
	return (struct jit_name){
		.name = space ? symbol_intern(slice_range(text, 0, space)) : name_anonymous(source),
		.source = source,
		.is_own = script.length && !slice_starts_with(script, "node:"),
	};
}

/* "int shop.Cart.total(int)" */
static struct slice without_signature(struct slice text)
{
	struct slice name = slice_cut(&text, '(');
	const char *space = memrchr(name.data, ' ', name.length);
	return space ? slice_range(name, space + 1 - name.data, name.length) : name;
}

struct jit_name jit_name_parse(struct slice text)
{
	static const char *const javascript[] = { "JS:",   "LazyCompile:", "Function:",
		                                  "Eval:", "Script:",      "InterpretedFunction:" };
	static const char *const machinery[] = { "Builtin:", "BytecodeHandler:", "Stub:",
		                                 "Handler:" };
	static const char *const libraries[] = { "java.",   "javax.",      "jdk.",        "sun.",
		                                 "System.", "Interpreter", "StubRoutines" };
	if (cut_prefix(&text, javascript, ARRAY_LEN(javascript)))
		return parse_javascript(text);
	if (slice_starts_with(text, "RegExp")) /* the pattern may have been made from a request */
		return (struct jit_name){ .name = SYMBOL("RegExp") };
	if (cut_prefix(&text, machinery, ARRAY_LEN(machinery)))
		return (struct jit_name){ .name = symbol_intern(text) };

	if (slice_ends_with(text, ")") && without_signature(text).length)
		text = without_signature(text);
	const struct symbol *name = symbol_intern(text);
	return (struct jit_name){ name,
		                  .is_own = !cut_prefix(&text, libraries, ARRAY_LEN(libraries)) };
}
