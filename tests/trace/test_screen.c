/* The policy only grows stricter, so these run from --redact to --no-values. */
#include "support/unit.h"

#include "trace/privacy.h"
#include "trace/screen.h"
#include "trace/screen_text.h"

struct named_case {
	const char *name, *key, *value, *want;
};

static void check_names(const struct named_case *cases, size_t count)
{
	for (const struct named_case *each = cases; each < cases + count; each++) {
		struct span_batch batch = { 0 };
		struct attribute value =
			attribute_string(&batch.arena, symbol_of(each->key), slice_of(each->value));
		vec_push(&batch.spans, (struct span){ .name = symbol_of(each->name),
		                                      .attributes = { &value, 1 } });
		for (int round = 0; round < 2; round++) {
			screen_batch(&batch, 0);
			assert_string_equal(batch.spans.items[0].name->text, each->want);
		}
		span_batch_free(&batch);
	}
}

static void check_messages(const char *const (*cases)[2], size_t count)
{
	struct buffer out = { 0 };
	for (size_t i = 0; i < count; i++) {
		buffer_clear(&out);
		screen_message(&out, slice_of(cases[i][0]));
		assert_string_equal(buffer_slice(&out).data, cases[i][1]);
	}
	buffer_free(&out);
}

static void check_redaction(void)
{
	static const struct named_case names[] = {
		{ "greet ann", "Token", "ann", "greet (redacted)" },
		{ "planning", "token", "ann", "planning" },
		{ "ann", "token", "ann", "(redacted)" },
		{ "greet ann", "user", "ann", "greet ann" },
		{ "GET /a?token=abc&b=c", "user", "", "GET /a?token=(redacted)&b=c" },
	};
	static const char *const messages[][2] = {
		{ "token=abc user=ann", "token=(redacted) user=ann" },
		{ "TOKEN: Bearer abc, next", "TOKEN: (redacted), next" },
		{ "{\"token\": \"a \\\" b\", \"n\": 1}", "{\"token\": (redacted), \"n\": 1}" },
		{ "token={\"a\": [\"}\", 2]} done", "token=(redacted) done" },
		{ "WHERE token = 'a b' LIMIT 1", "WHERE token = (redacted) LIMIT 1" },
		{ "run --token=\"never closed\\", "run --token=(redacted)" },
		{ "token::parse tokens=2 token=", "token::parse tokens=2 token=" },
	};
	privacy_hide_named("token");
	check_names(names, ARRAY_LEN(names));
	check_messages(messages, ARRAY_LEN(messages));
}

static void check_no_values(void)
{
	static const struct named_case names[] = {
		{ "GET /users/ann", "url.path", "/users/ann", "GET (redacted)" },
		{ "GET /users/ann", "http.url", "https://a/users/ann?b", "GET (redacted)" },
		{ "GET /users/{name}", "http.route", "/users/{name}", "GET /users/{name}" },
		{ "GET /users/42?tab=a", "other", "", "GET /users/{id}" },
		{ "SELECT a FROM b...", "db.statement", "SELECT a FROM b, c", "SELECT (redacted)" },
		{ "SQL SELECT", "db.statement", "SELECT a FROM b", "SQL SELECT" },
		{ "Cart/Add", "rpc.method", "Add", "Cart/Add" },
		{ "checkout", "copy.of.name", "checkout", "checkout" },
		{ "greet ann", "user", "ann", "greet (redacted)" },
	};
	static const char *const messages[][2] = {
		{ "step2", "step2" },
		{ "db: done", "db: done" },
		{ "user=ann", "{}" },
		{ "login user: ann from 10.0.0.1", "login {} from {}" },
		{ "mail 'a b' to ann@example.com", "mail {} to {}" },
	};
	privacy_hide_all();
	check_names(names, ARRAY_LEN(names));
	check_messages(messages, ARRAY_LEN(messages));
}

/* A program's own attribute may be named like one that only the kernel's spans have. */
static void check_structure(void)
{
	const struct attribute items[] = {
		attribute_int(SYMBOL("kernel.page_faults"), 1),
		attribute_int(CUT_OFF_KEY, 1),
		attribute_int(SYMBOL("disk.bytes"), 2),
		attribute_int(BRANCH_KEY, 3),
	};
	struct span_batch batch = { 0 };
	struct span span = { .name = SYMBOL("work"), .attributes = { items, ARRAY_LEN(items) } };
	vec_push(&batch.spans, span);
	span.flags = SPAN_KERNEL;
	vec_push(&batch.spans, span);
	screen_batch(&batch, 0);
	assert_int_equal(batch.spans.items[0].attributes.count, 2);
	assert_int_equal(batch.spans.items[1].attributes.count, 3);
	span_batch_free(&batch);
}

TEST(values_go_and_names_and_structure_stay)
{
	check_redaction();
	check_no_values();
	check_structure();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_go_and_names_and_structure_stay),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
