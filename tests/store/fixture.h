/* A fresh store for each test. It is in a temporary folder, unless PYTHIA_TEST_STORE gives a URL;
 * "{}" in that stands for a name that no other test has, such as that of a database. */
#pragma once

#include "store/samples.h"
#include "support/unit.h"

extern struct store *store;
extern char store_location[512];
extern struct error store_error;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

/* Calls a function with `store_error` as its last argument, and fails with its message. */
#define MUST(function, ...) must_succeed(function(__VA_ARGS__, &store_error), #function)
void must_succeed(int rc, const char *what);

void close_store(void);
void reopen_store(void);
void add_traces(uint64_t first, size_t count, size_t spans_each);
void put_rows(uint64_t first, size_t count);
size_t spans_of_trace(uint64_t trace);
size_t count_rows(void);
/* Each span once, since following may repeat some. */
struct span_batch follow_to_end(struct store_cursor *cursor, struct store_share share);
size_t count_spans(void);
struct store_usage usage_now(void);
