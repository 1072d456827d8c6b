/* Usage: ingest_load PORT SECONDS SPANS_PER_SECOND TRACES_PER_ROUND
 *
 * Sends OTLP protobuf to a server on loopback, never faster than the given rate. Prints the ids of
 * some traces, one a line, and then how many spans were acknowledged, in how many seconds. */
#include <arpa/inet.h>
#include <err.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "ingest_traffic.h"

#define CONNECTIONS 8
#define ROUNDS_PER_CONNECTION 8
#define SAMPLE_EVERY_ROUNDS 16

struct load {
	uint16_t port;
	size_t traces_per_round;
	int64_t round_ns, began_ns, until_ns;
	atomic_long begun_rounds, sent_rounds;
};

static int connect_to(uint16_t port)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, { 0 } };
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "connecting");
	return fd;
}

/* A full success has no body, so anything else ends the run. */
static void post(int fd, struct slice body)
{
	char text[1024];
	int length =
		snprintf(text, sizeof(text),
	                 "POST /v1/traces HTTP/1.1\r\nHost: localhost\r\nContent-Length: %zu\r\n"
	                 "Content-Type: application/x-protobuf\r\n\r\n",
	                 body.length);
	if (send(fd, text, length, MSG_MORE) != length ||
	    send(fd, body.data, body.length, 0) != (ssize_t)body.length)
		err(1, "sending");

	size_t got = 0;
	while (!memmem(text, got, "\r\n\r\n", 4)) {
		ssize_t count = read(fd, text + got, sizeof(text) - 1 - got);
		if (count <= 0)
			errx(1, "the server hung up");
		got += count;
	}
	text[got] = '\0';
	if (!strstr(text, " 200 ") || !strstr(text, "Content-Length: 0\r"))
		errx(1, "the server answered %s", text);
}

static void print_first_trace(const struct batch *batch)
{
	uint64_t halves[2];
	memcpy(halves, batch->bytes.data + batch->span_offsets.items[0] + 2, sizeof(halves));
	printf("%016" PRIx64 "%016" PRIx64 "\n", be64toh(halves[0]), be64toh(halves[1]));
}

static void send_rounds(void *context, size_t worker)
{
	struct load *load = context;
	uint64_t random = (uint64_t)unix_ns() + (worker << 48);
	struct round rounds[ROUNDS_PER_CONNECTION] = { 0 };
	for (size_t i = 0; i < ARRAY_LEN(rounds); i++)
		round_make(&rounds[i], load->traces_per_round, load->round_ns, &random);

	int fd = connect_to(load->port);
	for (size_t turn = 0;; turn++) {
		long number = load->begun_rounds++;
		int64_t due_ns = load->began_ns + number * load->round_ns;
		if (MAX(due_ns, monotonic_ns()) >= load->until_ns)
			break;
		sleep_ns(MAX(due_ns - monotonic_ns(), 0));
		struct round *round = &rounds[turn % ARRAY_LEN(rounds)];
		round_renew(round, unix_ns() - NS_PER_S, &random);
		for (size_t service = ROUND_SERVICES; service > 0;
		     service--) /* the root comes last */
			post(fd, buffer_slice(&round->batches[service - 1].bytes));
		load->sent_rounds++;
		if (number % SAMPLE_EVERY_ROUNDS == 0)
			print_first_trace(&round->batches[0]);
	}
	close(fd);
	for (size_t i = 0; i < ARRAY_LEN(rounds); i++)
		round_free(&rounds[i]);
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: ingest_load PORT SECONDS SPANS_PER_SECOND TRACES_PER_ROUND");
	struct load load = { .port = atoi(argv[1]), .traces_per_round = MAX(atol(argv[4]), 1) };
	long spans_per_round = (long)load.traces_per_round * SPANS_PER_TRACE;
	load.round_ns = spans_per_round * NS_PER_S / MAX(atol(argv[3]), 1);
	load.began_ns = monotonic_ns();
	load.until_ns = load.began_ns + atol(argv[2]) * NS_PER_S;
	workers_run(CONNECTIONS, send_rounds, &load);
	printf("%ld %f\n", load.sent_rounds * spans_per_round,
	       (double)(MAX(monotonic_ns(), load.until_ns) - load.began_ns) / NS_PER_S);
	return 0;
}
