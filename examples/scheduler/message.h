/* Requests and replies: one line each, whose first word is its kind. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

#define FAILED (-1)

struct message {
	char text[128];
};

/* A listening socket, and the address at which it is reached. */
struct endpoint {
	int listener;
	struct sockaddr_storage address;
	socklen_t address_size;
};

/* On loopback TCP (AF_INET) or a Unix socket (AF_UNIX), at an address that the kernel chooses. */
void endpoint_open(struct endpoint *endpoint, int family);
/* Makes endpoint_serve() return, in whichever process it runs. */
void endpoint_stop(const struct endpoint *endpoint);

/* Every reply is one number, or FAILED. */
typedef int request_handler(const struct message *request, void *context);

/* Answers one request per connection, on the calling thread. */
void endpoint_serve(const struct endpoint *endpoint, request_handler *handle, void *context);
int endpoint_call(const struct endpoint *endpoint, const struct message *request);

/* The two ends of one exchange on a connected socket. */
int message_call(int connection, const struct message *request);
void message_answer(int connection, request_handler *handle, void *context);
