#include "store/clickhouse/shard.h"

#include "base/clock.h"
#include "base/text.h"
#include "client/client.h"
#include "client/url.h"
#include "store/clickhouse/binary.h"
#include "trace/span.h"

#define SELECT_NS (60 * NS_PER_S)
#define MAX_REPLY_BYTES ((size_t)1 << 30)
#define MAX_REASON_BYTES 300

struct statement {
	struct slice body;
	const char *head; /* for an insert, whose body is rows; else NULL */
	int64_t timeout_ns;
	bool is_outside_database;
};

void shard_init(struct shard *shard, const struct location *location, const char *host)
{
	*shard = (struct shard){ .location = location, .host = host };
	pthread_mutex_init(&shard->lock, NULL);
}

void shard_free(struct shard *shard)
{
	vec_for_each(client, &shard->idle_clients)
		client_free(*client);
	vec_free(&shard->idle_clients);
	pthread_mutex_destroy(&shard->lock);
}

static struct client *borrow_client(struct shard *shard)
{
	struct client *client = NULL;
	pthread_mutex_lock(&shard->lock);
	if (shard->idle_clients.count)
		client = shard->idle_clients.items[--shard->idle_clients.count];
	pthread_mutex_unlock(&shard->lock);
	return client ?: client_new(shard->location->ca_file);
}

static void return_client(struct shard *shard, struct client *client)
{
	pthread_mutex_lock(&shard->lock);
	vec_push(&shard->idle_clients, client);
	pthread_mutex_unlock(&shard->lock);
}

static void append_url(struct buffer *url, const struct shard *shard,
                       const struct statement *statement)
{
	const struct location *location = shard->location;
	/* Without waiting for the end, an error could follow rows and a status of 200. */
	buffer_printf(url, "%s://%s/?wait_end_of_query=1&default_format=RowBinary",
	              location->scheme, shard->host);
	if (!statement->is_outside_database)
		url_add_parameter(url, "database", location->database);
	url_add_parameter(url, "query", statement->head);
}

/* The reply's date is cut to the second, and was taken at some time during the call. */
static int check_clock(const char *date, int64_t sent_ns, struct error *err)
{
	struct tm fields = { 0 };
	if (!date || !strptime(date, "%a, %d %b %Y %H:%M:%S", &fields))
		return 0;
	int64_t shard_s = timegm(&fields);
	int64_t shard_ns = MIN(MAX(shard_s, 0), TIME_MAX_NS / NS_PER_S) * NS_PER_S;
	int64_t skew_ns = MAX(shard_ns - unix_ns(), sent_ns - NS_PER_S - shard_ns);
	if (skew_ns <= SHARD_MAX_SKEW_NS)
		return 0;
	return error_set(err, -EIO, "its clock and this host's differ by %s; synchronise them",
	                 duration_text((double)skew_ns).text);
}

static int explain_refusal(const struct client_reply *reply, struct error *err)
{
	struct slice rest = buffer_slice(&reply->body);
	struct slice line = utf8_truncate(slice_cut(&rest, '\n'), MAX_REASON_BYTES);
	return error_set(err, -EIO, "status %d: %.*s", reply->status, SLICE_ARGS(line));
}

static int submit(struct shard *shard, const struct statement *statement, struct buffer *out,
                  struct error *err)
{
	struct buffer url = { 0 };
	append_url(&url, shard, statement);
	struct client_request request = {
		.method = "POST",
		.url = url.data,
		.headers = shard->location->headers,
		.header_count = shard->location->header_count,
		.body = statement->body,
		.timeout_ns = statement->timeout_ns,
		.max_reply_bytes = MAX_REPLY_BYTES,
	};
	struct client_reply reply = { .body = *out };
	struct client *client = borrow_client(shard);
	int64_t sent_ns = unix_ns();
	int rc = client_call(client, &request, &reply, err);
	if (!rc && reply.status != 200)
		rc = explain_refusal(&reply, err);
	if (!rc)
		rc = check_clock(client_reply_header(client, "Date"), sent_ns, err);
	return_client(shard, client);
	buffer_free(&url);
	*out = reply.body;
	/* The client's own codes mean other things to those who use a store. */
	return rc ? error_wrap(err, -EIO, "ClickHouse at %s", shard->host) : 0;
}

__attribute__((format(printf, 4, 0))) static int
submit_formatted(struct shard *shard, struct buffer *out, struct error *err, const char *format,
                 va_list arguments)
{
	struct buffer sql = { 0 };
	buffer_vprintf(&sql, format, arguments);
	struct statement statement = { .body = buffer_slice(&sql), .timeout_ns = SELECT_NS };
	int rc = submit(shard, &statement, out, err);
	buffer_free(&sql);
	return rc;
}

int shard_select(struct shard *shard, struct buffer *out, struct error *err, const char *format,
                 ...)
{
	va_list arguments;
	va_start(arguments, format);
	int rc = submit_formatted(shard, out, err, format, arguments);
	va_end(arguments);
	if (rc)
		buffer_clear(out);
	return rc;
}

static bool take_numbers(struct slice row, int64_t *out, size_t count)
{
	bool is_sound = !row.length || row.length == count * sizeof(*out);
	for (size_t i = 0; i < count; i++) {
		out[i] = binary_take_signed(&row);
		is_sound &= 0 <= out[i] && out[i] <= TIME_MAX_NS;
	}
	return is_sound;
}

int shard_select_numbers(struct shard *shard, int64_t *out, size_t count, struct error *err,
                         const char *format, ...)
{
	struct buffer reply = { 0 };
	va_list arguments;
	va_start(arguments, format);
	int rc = submit_formatted(shard, &reply, err, format, arguments);
	va_end(arguments);
	if (!take_numbers(buffer_slice(&reply), out, count) && !rc)
		rc = error_set(err, -EIO,
		               "ClickHouse at %s: the reply is not the numbers that were asked "
		               "for; is it another kind of server?",
		               shard->host);
	buffer_free(&reply);
	return rc;
}

int shard_execute(struct shard *shard, struct error *err, const char *format, ...)
{
	struct buffer reply = { 0 };
	va_list arguments;
	va_start(arguments, format);
	int rc = submit_formatted(shard, &reply, err, format, arguments);
	va_end(arguments);
	buffer_free(&reply);
	return rc;
}

int shard_insert(struct shard *shard, const char *table, const struct buffer *rows,
                 int64_t stamp_ns, struct error *err)
{
	if (!rows->length)
		return 0;
	struct buffer head = { 0 };
	struct buffer reply = { 0 };
	buffer_printf(&head, "INSERT INTO %s FORMAT RowBinary", table);
	struct statement statement = {
		.body = buffer_slice(rows),
		.head = head.data,
		.timeout_ns = MAX(stamp_ns + SHARD_INSERT_NS - unix_ns(), 1),
	};
	int rc = submit(shard, &statement, &reply, err);
	buffer_free(&head);
	buffer_free(&reply);
	return rc;
}

int shard_create_database(struct shard *shard, struct error *err)
{
	struct buffer sql = { 0 };
	struct buffer reply = { 0 };
	buffer_printf(&sql, "CREATE DATABASE IF NOT EXISTS `%s`", shard->location->database);
	struct statement statement = {
		.body = buffer_slice(&sql),
		.timeout_ns = SELECT_NS,
		.is_outside_database = true,
	};
	int rc = submit(shard, &statement, &reply, err);
	buffer_free(&sql);
	buffer_free(&reply);
	return rc;
}
