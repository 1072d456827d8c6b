#include "message.h"

#include <sys/socket.h>

bool message_send(int socket, const struct message *message)
{
	return send(socket, message, sizeof(*message), MSG_NOSIGNAL) == sizeof(*message);
}

bool message_receive(int socket, struct message *message)
{
	return recv(socket, message, sizeof(*message), MSG_WAITALL) == sizeof(*message);
}

bool message_exchange(int socket, struct message *message)
{
	return message_send(socket, message) && message_receive(socket, message);
}
