#include "channel.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/unit.h"

#define MESSAGE_MAX 1024

static int ours = -1, theirs;

const struct live_plane_options *channel_open(void)
{
	static char descriptor[16];
	static char *const argv[] = { SUBJECT_PATH, descriptor, NULL };
	static const struct live_plane_options options = { .argv = argv };

	int ends[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	ours = ends[0];
	theirs = ends[1];
	fcntl(ours, F_SETFD, FD_CLOEXEC);
	snprintf(descriptor, sizeof(descriptor), "%d", theirs);
	setenv("OTEL_SERVICE_NAME", "subject", 1);
	return &options;
}

void channel_started(void)
{
	close(theirs);
}

const char *play(const char *format, ...)
{
	static char answer[MESSAGE_MAX];
	char message[MESSAGE_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	assert_int_equal(send(ours, message, strlen(message), MSG_NOSIGNAL), strlen(message));
	return read(ours, answer, sizeof(answer)) > 0 ? answer : "";
}

void channel_close(void)
{
	if (ours < 0)
		return;
	shutdown(ours, SHUT_WR);
	assert_int_equal(read(ours, &(char){ 0 }, 1), 0);
	close(ours);
	ours = -1;
}
