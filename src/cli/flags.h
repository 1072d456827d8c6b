/* The flags: one table, from which parsing, help, the manual page and completions are made. */
#pragma once

#include "cli/command.h"

struct flag {
	const char *name;
	enum flag_group group;
	const char *value; /* what to call its value; NULL if it takes none */
	const char *help;
	/* Without `parse`, the flag sets the bool or the string at `offset` in the options. */
	int (*parse)(struct options *options, const char *value, struct error *err);
	size_t offset;
	const char *(*choice_at)(size_t index); /* its values, if few; NULL past the last */
	const char *short_name;
	bool repeats;
	bool is_secret; /* messages must not show its value */
};

const struct flag *flag_at(size_t index); /* NULL past the last */
bool flag_applies_to(const struct flag *flag, const struct command *command);
