/* A shop with a thread per connection, no instrumentation, and one planted cause of slowness. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "plant.h"
#include "steps.h"
#include "work.h"

static const char order_prefix[] = "GET /orders/";
static const char recount_prefix[] = "POST /recount ";

static bool read_request(int connection, char *text, size_t capacity)
{
	size_t size = 0;
	do {
		ssize_t more = read(connection, text + size, capacity - size - 1);
		if (more <= 0)
			return false;
		size += more;
		text[size] = '\0';
	} while (!strstr(text, "\r\n\r\n"));
	return true;
}

static const char *route(const char *request, struct order *order)
{
	if (strncmp(request, order_prefix, strlen(order_prefix)) == 0) {
		order->id = strtoull(request + strlen(order_prefix), NULL, 10);
		handle_order(order);
	} else if (strncmp(request, recount_prefix, strlen(recount_prefix)) == 0) {
		recount_stock(order);
	} else {
		return "404 Not Found";
	}
	return "200 OK";
}

static bool send_reply(int connection, const char *status)
{
	char reply[64];
	int size =
		snprintf(reply, sizeof(reply), "HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n", status);
	return send(connection, reply, size, MSG_NOSIGNAL) == size;
}

static void serve_customer(int connection)
{
	struct order order = { .peer = plant.peer_port ? connect_to_loopback(plant.peer_port)
		                                       : -1 };
	char request[1024];
	while (read_request(connection, request, sizeof(request))) {
		if (!send_reply(connection, route(request, &order)))
			break;
	}
	if (order.peer >= 0)
		close(order.peer);
}

int main(int argc, char **argv)
{
	plant_parse(argc, argv);
	work_calibrate();
	if (plant.cause == CAUSE_DISK)
		open_journal();
	if (plant.cause == CAUSE_LOCK)
		start_thread(reap_sessions, NULL);
	serve_connections(serve_customer);
}
