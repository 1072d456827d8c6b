#include "support/unit.h"

#include "sketch.h"
#include "trace/naming.h"

TEST(a_template_drops_ids_and_queries_and_nothing_else)
{
	static const struct {
		const char *name, *want;
	} cases[] = {
		{ "GET /users/42?tab=a", "GET /users/{id}" },
		{ "call 10.0.0.7:50051", "call 10.0.0.7:50051" },
		{ "get user:50051", "get user:{id}" },
		{ "GET port 50051", "GET port 50051" },
		{ "report 50051", "report {id}" },
		{ "/users/42/orders/7.json", "/users/{id}/orders/{id}.json" },
		{ "/carts/123e4567-e89b-12d3-a456-426614174000", "/carts/{id}" },
		{ "/products/2ZYFJ3GM2N7X1", "/products/{id}" },
		{ "/reports/2024-01-31", "/reports/{id}" },
		{ "job 1234567", "job {id}" },
		{ "fetch 9f86d081884c7d65", "fetch {id}" },
		{ "", "(unnamed)" },
		{ "stage 2", "stage 2" },
		{ "GET /v2/s3/oauth2", "GET /v2/s3/oauth2" },
		{ "/feed/decade", "/feed/decade" },
		{ "sha256", "sha256" },
		{ "GET /café/{id}", "GET /café/{id}" },
		{ "SELECT a/b FROM t WHERE c = ?", "SELECT a/b FROM t WHERE c = ?" },
	};
	struct naming naming = { 0 };
	for (size_t i = 0; i < 2 * ARRAY_LEN(cases); i++) {
		size_t row = i % ARRAY_LEN(cases); /* the second time, it is remembered */
		check_text(cases[row].name,
		           naming_template(&naming, symbol_of(cases[row].name))->text,
		           cases[row].want);
	}
	naming_free(&naming);
}

TEST(a_request_is_typed_by_its_name_or_else_its_route)
{
	static const struct {
		const char *spans, *want;
	} cases[] = {
		{ "r 0-9, name=checkout, http.url=/pay", "web checkout" },
		{ "r 0-9, name=GET /users/42", "web GET /users/{id}" },
		{ "r 0-9, name=GET", "web GET" },
		{ "r 0-9, name=GET, http.method=GET, http.target=/users/42?x",
		  "web GET /users/{id}" },
		{ "r 0-9, name=HTTP PUT, http.request.method=PUT, url.full=https://h:80/cart",
		  "web PUT /cart" },
		{ "r 0-9, name=GET, url.path=/users/ann, http.route=/users/:name",
		  "web /users/:name" },
		{ "r 0-9, name=GET /*, http.route=/*, url.path=/cart", "web /cart" },
		{ "r 0-9, name=dispatch, http.route=/cart", "web /cart" },
		{ "r 0-9, name=GET, http.target=/login?next=https://h/cart", "web /login" },
		{ "r 0-9, name=GET, url.path=/proxy/https://h/cart", "web /proxy/https://h/cart" },
		{ "r 0-9, name=GET, url.full=https://h?next=/cart", "web /" },
		{ "r 0-9, name=GET, url.full=https://h", "web /" },
		{ "r 0-9, name=GET, url.full=https://h/docs#/intro", "web /docs" },
		{ "r 0-9, name=GET; r>x 1-8, service=shop, name=GET /cart", "web GET /cart" },
		{ "r 0-9, name=GET; r>x 1-8, client, name=GET /auth", "web GET" },
		{ "auth 0-1; search 2-9", "web search" },
	};
	struct naming naming = { 0 };
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct sketch sketch = { 0 };
		const struct trace *trace = sketch_trace(&sketch, cases[i].spans);
		check_text(cases[i].spans, naming_request_type(&naming, trace)->text,
		           cases[i].want);
		sketch_free(&sketch);
	}
	naming_free(&naming);
}

TEST(the_type_needs_only_the_attributes_that_it_came_from)
{
	struct sketch sketch = { 0 };
	const struct trace *trace = sketch_trace(
		&sketch,
		"GET 0-9; GET>wsgi 1-8, http.method=GET, url.path=/x, http.url=http://h/x");
	const struct span *span = naming_type_span(trace);
	assert_ptr_equal(span, find_span(trace, "wsgi"));
	assert_true(naming_type_needs(span, SYMBOL("http.method")));
	assert_true(naming_type_needs(span, SYMBOL("url.path")));
	assert_false(naming_type_needs(span, SYMBOL("http.url")));
	sketch_free(&sketch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_template_drops_ids_and_queries_and_nothing_else),
		cmocka_unit_test(a_request_is_typed_by_its_name_or_else_its_route),
		cmocka_unit_test(the_type_needs_only_the_attributes_that_it_came_from),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
