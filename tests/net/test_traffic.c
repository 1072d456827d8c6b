/* What a client sees of a connection that is cut. */
#include "support/unit.h"

#include <poll.h>
#include <unistd.h>

#include "net/traffic.h"

#define PATIENCE_MS 20000

static char bytes[64 * 1024];

struct connection {
	int client, server;
};

static short await_events(int fd, short events)
{
	struct pollfd awaited = { fd, .events = events };
	assert_int_equal(poll(&awaited, 1, PATIENCE_MS), 1);
	return awaited.revents;
}

static struct connection connect_on_loopback(void)
{
	struct endpoint endpoint;
	assert_int_equal(endpoint_open(&endpoint, "127.0.0.1:0", &(struct error){ 0 }), 0);
	struct sockaddr_storage address;
	socklen_t length = sizeof(address);
	assert_int_equal(getsockname(endpoint.fd, (struct sockaddr *)&address, &length), 0);
	struct connection connection = { .client = socket(AF_INET, SOCK_STREAM, 0) };
	assert_int_equal(connect(connection.client, (struct sockaddr *)&address, length), 0);
	await_events(endpoint.fd, POLLIN);
	connection.server = accept(endpoint.fd, NULL, NULL);
	close(endpoint.fd);
	return connection;
}

static size_t send_until_full(int fd)
{
	size_t total = 0;
	for (ssize_t sent; (sent = send(fd, bytes, sizeof(bytes), MSG_DONTWAIT)) > 0;)
		total += sent;
	return total;
}

static size_t read_to_end(int fd)
{
	size_t total = 0;
	for (ssize_t got; (got = recv(fd, bytes, sizeof(bytes), 0)) > 0;)
		total += got;
	return total;
}

/* As a listener's thread does, it reads what has come before it closes. */
static void cut_and_close(int fd)
{
	struct traffic *traffic = traffic_new();
	struct visitor *visitor = visitor_enter(traffic, fd);
	traffic_drain(traffic);
	read_to_end(fd);
	visitor_leave(visitor);
	close(fd);
	traffic_free(traffic);
}

TEST(a_sender_is_reset)
{
	struct connection connection = connect_on_loopback();
	cut_and_close(connection.server);
	/* The end of the stream alone would not wake one that waits for room to send. */
	assert_true(await_events(connection.client, 0) & POLLHUP);
	close(connection.client);
}

TEST(a_slow_reader_still_gets_its_answer)
{
	struct connection connection = connect_on_loopback();
	size_t answer_bytes = send_until_full(connection.server);
	cut_and_close(connection.server);
	assert_int_equal(read_to_end(connection.client), answer_bytes);
	close(connection.client);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sender_is_reset),
		cmocka_unit_test(a_slow_reader_still_gets_its_answer),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
