/* Holds the ClickHouse store to its first format, as test_formats.c does the embedded one. The
 * blocks and documents in it are the same, so this needs no more than a script for a shard. */
#include "client/client.h"
#include "store/clickhouse/binary.h"
#include "store/fixture.h"

#define URL "clickhouse://127.0.0.1"

/* A statement that contains the words gets the reply. Others get an empty one. */
static struct {
	const char *words;
	struct buffer reply;
} script[2];
static struct buffer created_tables;

__typeof__(client_call) __wrap_client_call;
int __wrap_client_call(struct client *client, const struct client_request *request,
                       struct client_reply *out, struct error *err)
{
	(void)client;
	(void)err;
	const char *statement = request->body.data;
	if (strstr(statement, "CREATE TABLE")) {
		int length = (int)(strstr(statement, " SETTINGS") - statement);
		buffer_printf(&created_tables, "%.*s;\n", length, statement);
	}
	out->status = 200;
	buffer_clear(&out->body);
	for (size_t i = 0; i < ARRAY_LEN(script); i++) {
		if (script[i].words && strstr(statement, script[i].words))
			buffer_append(&out->body, buffer_slice(&script[i].reply));
	}
	return 0;
}

static struct buffer *reply_to(const char *words)
{
	size_t line = script[0].words ? 1 : 0;
	script[line].words = words;
	return &script[line].reply;
}

static int forget_script(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_LEN(script); i++) {
		script[i].words = NULL;
		buffer_free(&script[i].reply);
	}
	buffer_free(&created_tables);
	close_store();
	return 0;
}

static void expect_refusal(int rc, int code, const char *words)
{
	assert_int_equal(rc, code);
	CHECK(strstr(store_error.message, words), store_error.message);
}

TEST(the_tables_are_those_of_the_first_format)
{
	char first[4096] = "";
	FILE *file = fopen(FORMATS "/1/clickhouse.sql", "r");
	assert_true(fread(first, 1, sizeof(first) - 1, file) > 0);
	fclose(file);
	MUST(store_open, URL, &store);
	assert_string_equal(created_tables.data, first);
}

TEST(a_trace_is_sought_on_the_shard_that_it_was_put_on)
{
	assert_int_equal(store_trace_hash((struct trace_id){ .high = 3, .low = 5 }), 0xb54cda58);
}

TEST(newer_tables_are_refused)
{
	struct buffer *row = reply_to("FROM pythia_format");
	binary_put_number(row, 2); /* the version */
	binary_put_number(row, 1); /* the shard */
	binary_put_number(row, 1); /* their count */
	expect_refusal(store_open(URL, &store, &store_error), -EPROTO,
	               "a newer Pythia wrote this store, in format 2");
}

static struct buffer sample_newer_block(void)
{
	struct slice version = slice_of("\2");
	struct buffer block = { 0 };
	binary_put_number(&block, slice_hash(version));
	buffer_append(&block, version);
	return block;
}

TEST(a_newer_block_is_refused)
{
	MUST(store_open, URL, &store);
	struct buffer block = sample_newer_block();
	binary_put_number(reply_to("FROM traces"), EPOCH_NS);
	binary_put_string(reply_to("FROM blocks"), buffer_slice(&block));
	struct trace_id id = sample_id(1);
	struct span_batch found = { 0 };
	int rc = store_get_traces(store, &id, 1, (struct store_caps){ 0 }, &found, NULL,
	                          &store_error);
	expect_refusal(rc, -EPROTO, "a newer Pythia wrote a block, in format 2");
	span_batch_free(&found);
	buffer_free(&block);
}

TEST(another_kind_of_server_is_refused)
{
	buffer_printf(reply_to("SELECT"), "<html>It works!</html>");
	expect_refusal(store_open(URL, &store, &store_error), -EIO, "another kind of server");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_tables_are_those_of_the_first_format, forget_script),
		cmocka_unit_test(a_trace_is_sought_on_the_shard_that_it_was_put_on),
		cmocka_unit_test_teardown(newer_tables_are_refused, forget_script),
		cmocka_unit_test_teardown(a_newer_block_is_refused, forget_script),
		cmocka_unit_test_teardown(another_kind_of_server_is_refused, forget_script),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
