/* Usage: sdk_subject SOCKET_FD, or sdk_subject SCENARIO ARGUMENT to play just one. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "subject.h"

#define SCENARIOS_MAX 64
#define MESSAGE_MAX 1024

static struct {
	const char *name;
	scenario *play;
} scenarios[SCENARIOS_MAX];
static size_t scenario_count;
static char reply[MESSAGE_MAX];

void scenario_add(const char *name, scenario *play)
{
	if (scenario_count == SCENARIOS_MAX)
		errx(EXIT_FAILURE, "too many scenarios");
	scenarios[scenario_count].name = name;
	scenarios[scenario_count++].play = play;
}

void answer(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reply, sizeof(reply), format, arguments);
	va_end(arguments);
}

static scenario *find_scenario(const char *name)
{
	for (size_t i = 0; i < scenario_count; i++) {
		if (strcmp(scenarios[i].name, name) == 0)
			return scenarios[i].play;
	}
	errx(EXIT_FAILURE, "there is no scenario %s", name);
}

static void serve(int socket)
{
	char message[MESSAGE_MAX];
	for (ssize_t length; (length = read(socket, message, sizeof(message) - 1)) > 0;) {
		message[length] = '\0';
		char *argument = message;
		scenario *play = find_scenario(strsep(&argument, " "));
		answer("done");
		play(argument);
		if (write(socket, reply, strlen(reply) + 1) < 0)
			err(EXIT_FAILURE, "cannot answer");
	}
}

int main(int argc, char **argv)
{
	if (argc == 2)
		serve((int)strtol(argv[1], NULL, 10));
	else if (argc == 3)
		find_scenario(argv[1])(argv[2]);
	else
		errx(EXIT_FAILURE, "this program is for the tests to start");
	return 0;
}
