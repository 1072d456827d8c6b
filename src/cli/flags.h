/* The flags: one table, from which parsing and help are made. */
#pragma once

#include "cli/command.h"

struct flag { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the table */
	const char *name;
	enum flag_group group;
	const char *value; /* what to call its value; NULL if it takes none */
	const char *help;
	/* Without `parse`, the flag sets the bool or the string at `offset` in the options. */
	int (*parse)(struct options *options, const char *value, struct error *err);
	size_t offset;
	const char *short_name;
	bool repeats;
	bool is_secret; /* messages must not show its value */
};

const struct flag *flag_at(size_t index); /* NULL past the last */
