/* sandboxed PORT MANNER
 *
 * An echo server that confines itself once it has started, as MANNER says:
 *   tight    a filter that kills it for any system call that it does not need itself
 *   loose    a filter that forbids nothing of use
 *   strict   seccomp's strict mode, once it has its client
 *   exec     a filter against madvise(), under which it executes itself anew */
#include <arpa/inet.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void require(int holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	exit(1);
}

static void allow_only_serving(void)
{
	static const int calls[] = { SYS_accept, SYS_read, SYS_write, SYS_exit,
		                     SYS_restart_syscall };
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
	for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++)
		require(seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0) == 0, "rule");
	require(seccomp_load(filter) == 0, "seccomp");
}

static void forbid(int call)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	require(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, call, 0) == 0, "rule");
	require(seccomp_load(filter) == 0, "seccomp");
}

static int listen_on(int port)
{
	struct sockaddr_in address = { AF_INET, htons(port),
		                       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	require(bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0, "bind");
	require(listen(listener, 1) == 0, "listen");
	return listener;
}

int main(int argc, char **argv)
{
	require(argc == 3, "usage: sandboxed PORT MANNER");
	const char *manner = argv[2];
	if (strcmp(manner, "exec") == 0) {
		forbid(SYS_madvise);
		require(execl(argv[0], argv[0], argv[1], "as it is", NULL) == 0, "execl");
	}

	int listener = listen_on((int)strtol(argv[1], NULL, 10));
	if (strcmp(manner, "tight") == 0)
		allow_only_serving();
	if (strcmp(manner, "loose") == 0)
		forbid(SYS_reboot);
	int client = accept(listener, NULL, NULL);
	require(client >= 0, "accept");
	if (strcmp(manner, "strict") == 0)
		require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0, "prctl");

	char text[64];
	for (ssize_t length; (length = read(client, text, sizeof(text))) > 0;)
		require(write(client, text, length) == length, "write");
	static const char farewell[] = "served to the end\n";
	syscall(SYS_exit, write(STDERR_FILENO, farewell, strlen(farewell)) < 0);
}
