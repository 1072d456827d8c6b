#include <string.h>

#include "base/memory.h"
#include "support/unit.h"
#include "wire/protocol.h"

#define TRACEPARENT "00-0123456789abcdef0123456789abcdef-00000000000000aa-01"

/* In a block of its own size, so that the sanitizers see any read beyond it. */
static struct message message_of(const char *text, size_t length)
{
	return (struct message){ memory_duplicate(text, length, 1), length };
}

static const struct {
	const char *request, *type;
} types[] = {
	{ "GET / HTTP/1.1\r\n", "GET /" },
	{ "GET /api/v2/users/42?token=abc HTTP/1.1\r\n", "GET /api/v2/users/{id}" },
	{ "PUT /files/3f2a9c1e-77aa/meta.json HTTP/1.1\r\n", "PUT /files/{id}/meta.json" },
	{ "GET /mail/ann@example.org/in%20box HTTP/1.1\r\n", "GET /mail/{id}/{id}" },
	{ "POST http://example.org/cart;jsessionid=x HTTP/1.1\r\n", "POST /cart" },
	{ "GET /a/b/c/d/e/f/g/h HTTP/1.1\r\n", "GET /a/b/c/d/e/f" },
	{ "*2\r\n$4\r\nkeys\r\n$1\r\n*\r\n", "KEYS" },
	{ "*1\r\n$8\r\njson.get\r\n", "JSON.GET" },
	{ "get /some/key\r\n", "get" },
	{ "GET session\r\n", "GET" },
	{ "PING", "PING" },
	{ "hunter2 x", "" },
	{ "\x01\x02GET /", "" },
	{ "*2\r\n+OK\r\n", "" },
};

TEST(a_type_keeps_none_of_the_data)
{
	for (size_t i = 0; i < ARRAY_LEN(types); i++) {
		char type[PROTOCOL_TYPE_MAX + 1];
		struct message request = message_of(types[i].request, strlen(types[i].request));
		type[protocol_type(request, type)] = '\0';
		assert_string_equal(type, types[i].type);
		free((char *)request.bytes);
	}
}

#define BINARY(text)                                                                               \
	{                                                                                          \
		text, sizeof(text) - 1                                                             \
	}

TEST(a_postgresql_statement_is_known_by_its_verb)
{
	static const struct {
		struct message request;
		const char *type;
	} cases[] = {
		{ BINARY("Q\0\0\0\x0dselect 1\0"), "SELECT" },
		{ BINARY("Q\0\0\0\x0b"
		         "BEGIN;\0"),
		  "BEGIN" },
		{ BINARY("Q\0\0\0\x21/* ann */ -- x\n (SELECT*FROM t)\0"), "SELECT" },
		{ BINARY("P\0\0\0\x1dS_1\0UPDATE t SET a=$1\0\0\0"), "UPDATE" },
		{ BINARY("B\0\0\0\x0f\0S_1\0\0\0\0\0\0\0"), "EXECUTE" },
		{ BINARY("Q\0\0\0\x0f/* open secret\0"), "" },
		{ BINARY("p\0\0\0\x0bsecret\0"), "" },
		{ BINARY("\0\0\0\x12\0\3\0\0user\0ann\0\0"), "" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		for (size_t length = 1; length <= cases[i].request.length; length++) {
			char type[PROTOCOL_TYPE_MAX + 1];
			struct message request = message_of(cases[i].request.bytes, length);
			type[protocol_type(request, type)] = '\0';
			if (type[0] || length == cases[i].request.length)
				assert_string_equal(type, cases[i].type);
			free((char *)request.bytes);
		}
	}
}

TEST(a_request_may_be_cut_anywhere)
{
	for (size_t i = 0; i < ARRAY_LEN(types); i++) {
		for (size_t length = 1; length < strlen(types[i].request); length++) {
			char type[PROTOCOL_TYPE_MAX];
			struct message request = message_of(types[i].request, length);
			assert_in_range(protocol_type(request, type), 0, PROTOCOL_TYPE_MAX - 1);
			assert_false(protocol_traceparent(request, &(struct traceparent){ 0 }));
			free((char *)request.bytes);
		}
	}
}

TEST(a_traceparent_counts_only_among_the_headers)
{
	static const struct {
		const char *name, *request;
		bool has_one;
	} cases[] = {
		{ "a header", "GET / HTTP/1.1\r\nHost: a\r\nTraceParent:  " TRACEPARENT "\r\n\r\n",
		  true },
		{ "bare line ends", "GET / HTTP/1.1\ntraceparent:" TRACEPARENT "\n\n", true },
		{ "in the body", "POST / HTTP/1.1\r\n\r\ntraceparent: " TRACEPARENT "\r\n", false },
		{ "another header", "GET / HTTP/1.1\r\nx-traceparent: " TRACEPARENT "\r\n\r\n",
		  false },
		{ "another protocol", "SET x\r\ntraceparent: " TRACEPARENT "\r\n", false },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct traceparent caller = { 0 };
		struct message request = { cases[i].request, strlen(cases[i].request) };
		CHECK(protocol_traceparent(request, &caller) == cases[i].has_one, cases[i].name);
		CHECK(caller.parent == (cases[i].has_one ? 0xaa : 0), cases[i].name);
	}
}

TEST(any_method_may_be_http)
{
	static const char *const requests[] = { "PROPFIND /a HTTP/1.1", "OPTIONS * HTTP/1.1", "G" };
	for (size_t i = 0; i < ARRAY_LEN(requests); i++)
		CHECK(protocol_may_be_http((struct message){ requests[i], strlen(requests[i]) }),
		      requests[i]);
	assert_false(protocol_may_be_http((struct message){ "get key", 7 }));
	assert_false(protocol_may_be_http((struct message){ "*1\r\n", 4 }));
	assert_false(protocol_may_be_http((struct message){ "Q\0\0\0\5;", 6 }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_type_keeps_none_of_the_data),
		cmocka_unit_test(a_postgresql_statement_is_known_by_its_verb),
		cmocka_unit_test(a_request_may_be_cut_anywhere),
		cmocka_unit_test(a_traceparent_counts_only_among_the_headers),
		cmocka_unit_test(any_method_may_be_http),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
