#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "disk.h"

#define EXIT_USAGE 2

static const char usage[] =
	"Usage: ceph [FLAG]...\n"
	"Runs a small object store, with users that keep it busy, until Ctrl-C or SIGTERM.\n"
	"\n"
	"  --stripe-size KIB  a power of two from 4 to 256 (default 4)\n"
	"  --folder PATH      on a disk, for a temporary file of 32 MiB (default /var/tmp)\n";

static size_t parse_stripe_bytes(const char *text)
{
	char *end = NULL;
	long kib = strtol(text, &end, 10);
	for (long bytes = BLOCK_BYTES; !*end && bytes <= OBJECT_BYTES; bytes *= 2) {
		if (kib == bytes / 1024)
			return bytes;
	}
	errx(EXIT_USAGE, "--stripe-size takes a power of two from %d to %d, in KiB",
	     BLOCK_BYTES / 1024, OBJECT_BYTES / 1024);
}

struct options options_parse(int argc, char **argv)
{
	static const struct option flags[] = {
		{ "stripe-size", required_argument, NULL, 's' },
		{ "folder", required_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct options options = { .stripe_bytes = BLOCK_BYTES, .folder = "/var/tmp" };
	for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
		switch (flag) {
		case 's':
			options.stripe_bytes = parse_stripe_bytes(optarg);
			break;
		case 'f':
			options.folder = optarg;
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
