/* The command line. Wrong usage ends the program. */
#pragma once

#include <stddef.h>

struct options {
	size_t stripe_bytes;
	const char *folder;
};

struct options options_parse(int argc, char **argv);
