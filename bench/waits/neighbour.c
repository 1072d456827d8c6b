/* The processes beside the server: one that hogs its processor, and a peer that answers late. */
#include <err.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common.h"

static _Noreturn void hog(double share, int64_t burst_us)
{
	for (uint64_t random = burst_us;;) {
		int64_t end_us = now_us() + draw_around(&random, burst_us);
		while (now_us() < end_us)
			continue;
		usleep(draw_rest_us(&random, burst_us, share));
	}
}

static void answer_late(int connection)
{
	int64_t delay_us = 0;
	while (recv(connection, &delay_us, sizeof(delay_us), MSG_WAITALL) == sizeof(delay_us)) {
		if (delay_us)
			usleep(delay_us);
		send(connection, &delay_us, sizeof(delay_us), MSG_NOSIGNAL);
	}
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "peer") == 0) {
		prctl(PR_SET_NAME, "exchange-rates");
		serve_connections(answer_late);
	}
	if (argc == 4 && strcmp(argv[1], "hog") == 0) {
		prctl(PR_SET_NAME, "video-encoder");
		hog(parse_number("SHARE", argv[2], 0.001, 1),
		    parse_number("BURST_US", argv[3], 1, 1e6));
	}
	errx(EXIT_USAGE, "takes 'peer', or 'hog SHARE BURST_US'");
}
