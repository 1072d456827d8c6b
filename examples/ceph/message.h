/* What the processes say to each other. All are one program, so it travels as it lies in memory. */
#pragma once

#include <pythia/pythia.h>
#include <stdbool.h>
#include <stdint.h>

enum operation {
	OPERATION_READ,
	OPERATION_STAT,
	OPERATION_LIST
};

struct message {
	enum operation operation;
	unsigned user;
	unsigned object;
	char traceparent[PYTHIA_TRACEPARENT_SIZE];
	uint64_t answer; /* a checksum, a size or a count */
};

/* These are false once the other end has gone. */
bool message_send(int socket, const struct message *message);
bool message_receive(int socket, struct message *message);
bool message_exchange(int socket, struct message *message);
