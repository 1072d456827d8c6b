/* The launcher's command line. */
#pragma once

#include <stdbool.h>

struct options {
	unsigned max_concurrent_builds;
	unsigned seed;
	unsigned seconds; /* 0 to go on until stopped */
	bool summary;
};

/* Exits after --help, and on wrong usage. */
struct options options_parse(int argc, char **argv);
