#include "options.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

static const char usage[] =
	"Usage: openstack [FLAG]...\n"
	"Runs a small cloud on loopback, with users that keep it busy.\n"
	"\n"
	"  --max-concurrent-builds N  servers that may be built at a time (default 10)\n"
	"  --seed N                   chooses the users' requests and their times (default 1)\n"
	"  --seconds N                stop after this long (default: at Ctrl-C or SIGTERM)\n"
	"  --summary                  print the latencies that the users saw, at the end\n";

static unsigned parse_number(const char *flag, const char *text, long least)
{
	char *end = NULL;
	long number = strtol(text, &end, 10);
	if (end == text || *end || number < least || number > INT_MAX)
		errx(EXIT_USAGE, "%s takes a whole number from %ld to %d", flag, least, INT_MAX);
	return number;
}

struct options options_parse(int argc, char **argv)
{
	static const struct option flags[] = {
		{ "max-concurrent-builds", required_argument, NULL, 'b' },
		{ "seed", required_argument, NULL, 'r' },
		{ "seconds", required_argument, NULL, 't' },
		{ "summary", no_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct options options = { .max_concurrent_builds = 10, .seed = 1 };
	for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
		switch (flag) {
		case 'b':
			options.max_concurrent_builds =
				parse_number("--max-concurrent-builds", optarg, 1);
			break;
		case 'r':
			options.seed = parse_number("--seed", optarg, 0);
			break;
		case 't':
			options.seconds = parse_number("--seconds", optarg, 1);
			break;
		case 's':
			options.summary = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see --help");
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "only flags are taken; see --help");
	return options;
}
