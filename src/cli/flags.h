/* The flags: one table, from which parsing, help, the manual page and completions are made. */
#pragma once

#include "cli/command.h"

enum flag_store {
	STORE_ONE,   /* a string; or true, for a flag that takes no value */
	STORE_TEXTS, /* in a string_list */
	STORE_GLOBS,
};

struct flag {
	const char *name;
	enum flag_group group;
	const char *value; /* what to call its value; NULL if it takes none */
	const char *help;
	/* Without `parse`, the flag is stored as it is, at `offset` in the options. */
	int (*parse)(struct options *options, const char *value, struct error *err);
	size_t offset;
	enum flag_store store;
	const char *(*choice_at)(size_t index); /* its values, if few; NULL past the last */
	const char *short_name;
	bool repeats;
	bool is_secret; /* messages must not show its value */
};

const struct flag *flag_at(size_t index); /* NULL past the last */
bool flag_applies_to(const struct flag *flag, const struct command *command);
