/* What a shell can offer as a flag's value or a command's operand. */
#pragma once

#include "cli/flags.h"

enum offer {
	OFFER_NOTHING,
	OFFER_FILES,
	OFFER_FOLDERS,
	OFFER_PIDS,
	OFFER_CHOICES,
	OFFER_COUNT,
};

enum offer offer_for_flag(const struct flag *flag);
enum offer offer_for_operands(const struct command *command);
/* With a space between them. */
void offer_write_choices(FILE *out, const struct flag *flag);
