/* backend PORT [serial]: an HTTP server with a thread per connection, or with one thread in all.
 * "GET /price/ID/ITEMS" is slow for many
 * items, six calls deep and behind a function pointer. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static

static volatile long total;
static int is_serial;

static long now_us(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

FUNCTION void apply_discounts(int items)
{
	for (long end_us = now_us() + 100L * items; now_us() < end_us;)
		total++;
}

FUNCTION void price_basket(int count)
{
	apply_discounts(count);
	total++;
}

FUNCTION void load_basket(const int *count)
{
	price_basket(*count);
	total++;
}

FUNCTION void check_session(const int *count)
{
	load_basket(count); /* a tail call */
}

FUNCTION void handle_price(int request_id, const int *count)
{
	check_session(count);
	total += request_id;
}

static void (*volatile handler)(int, const int *) = handle_price;

FUNCTION void route(const char *request, char *reply, size_t size)
{
	char *end;
	int request_id = (int)strtol(request + strlen("GET /price/"), &end, 10);
	int count = (int)strtol(end + 1, NULL, 10);
	handler(request_id, &count);
	snprintf(reply, size, "HTTP/1.1 200 OK\r\n%sContent-Length: 8\r\n\r\n%08d",
	         is_serial ? "Connection: close\r\n" : "", request_id);
}

static void *serve(void *connection)
{
	int fd = *(int *)connection;
	free(connection);
	char request[4096], reply[128];
	for (ssize_t length; (length = read(fd, request, sizeof(request) - 1)) > 16;) {
		request[length] = '\0';
		route(request, reply, sizeof(reply));
		if (write(fd, reply, strlen(reply)) < 0 || is_serial)
			break;
	}
	close(fd);
	return NULL;
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	address.sin_port = htons(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
	is_serial = argc > 2;
	if (getenv("BACKEND_ADDRESS"))
		inet_pton(AF_INET, getenv("BACKEND_ADDRESS"), &address.sin_addr);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, 512)) {
		perror("backend");
		return 1;
	}
	for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;) {
		int *connection = malloc(sizeof(*connection));
		*connection = fd;
		if (is_serial) {
			serve(connection);
			continue;
		}
		pthread_t thread;
		pthread_create(&thread, NULL, serve, connection);
		pthread_detach(thread);
	}
	return 1;
}
