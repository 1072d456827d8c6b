/* Usage: uploads PORT
 *
 * Serves one client at a time. "store SIZE\n", or an HTTP PUT that waits to be asked for its body,
 * is followed by so many bytes, and takes as long as they are many. A PUT that has
 * "in-pieces" is asked by writev(). */
#include <arpa/inet.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define BYTES_PER_US 4

static bool say(int client, const char *text)
{
	return write(client, text, strlen(text)) == (ssize_t)strlen(text);
}

static bool ask_for_body(int client, bool in_pieces)
{
	char text[] = "HTTP/1.1 100 Continue\r\n\r\n";
	size_t first = strlen("HTTP/1.1 ");
	struct iovec pieces[] = { { text, first }, { text + first, strlen(text) - first } };
	return in_pieces ? writev(client, pieces, 2) == (ssize_t)strlen(text) : say(client, text);
}

/* A read that began before an attach would not be seen. */
static ssize_t receive(int client, char *bytes, size_t size)
{
	poll(&(struct pollfd){ .fd = client, .events = POLLIN }, 1, -1);
	return read(client, bytes, size);
}

static bool swallow(int client, long size)
{
	char bytes[16384];
	for (ssize_t got = 0; size > 0; size -= got) {
		got = receive(client, bytes, sizeof(bytes));
		if (got <= 0)
			return false;
	}
	return true;
}

static bool serve(int client)
{
	char head[16384] = "";
	ssize_t got = receive(client, head, sizeof(head) - 1);
	if (got <= 0)
		return false;
	bool is_http = strncmp(head, "PUT /", strlen("PUT /")) == 0;
	long size = strtol(head + strcspn(head, "0123456789"), NULL, 10);
	long with_head = is_http ? 0 : got - (long)strcspn(head, "\n") - 1;
	if (is_http && !ask_for_body(client, strstr(head, "in-pieces")))
		return false;
	if (!swallow(client, size - with_head))
		return false;
	usleep(size / BYTES_PER_US);
	return say(client, is_http ? "HTTP/1.1 204 No Content\r\n\r\n" : "stored\n");
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		                       .sin_port = htons(argc > 1 ? strtol(argv[1], NULL, 10) : 0),
		                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 1)) {
		perror("uploads");
		return 1;
	}
	for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
		while (serve(client))
			continue;
	}
	return 1;
}
