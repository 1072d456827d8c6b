/* Every system call that Pythia makes a target do. docs/doctor.md lists them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct needed_call {
	const char *name;
	int number;
	const char *variant; /* what sets it apart from other uses of the same call; or NULL */
	uint64_t arguments[6];
	bool is_for_injection; /* not made in a process that loaded libpythia by itself */
	bool is_for_measuring; /* a process that may not make it is traced all the same */
	int since_glibc_minor; /* not made by an older glibc 2.x */
};

const struct needed_call *needed_call_at(size_t index); /* NULL past the last */
