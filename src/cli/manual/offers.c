#include "cli/manual/offers.h"

static enum offer offer_for(const char *placeholder)
{
	if (strstr(placeholder, "FILE") || strstr(placeholder, "INPUT") ||
	    strstr(placeholder, "BEFORE") || strstr(placeholder, "COMMAND"))
		return OFFER_FILES;
	if (strstr(placeholder, "DIR"))
		return OFFER_FOLDERS;
	return strstr(placeholder, "PID") ? OFFER_PIDS : OFFER_NOTHING;
}

enum offer offer_for_flag(const struct flag *flag)
{
	return flag->choice_at ? OFFER_CHOICES : offer_for(flag->value ?: "");
}

enum offer offer_for_operands(const struct command *command)
{
	return offer_for(command->operands);
}

void offer_write_choices(FILE *out, const struct flag *flag)
{
	for (size_t i = 0; flag->choice_at && flag->choice_at(i); i++)
		fprintf(out, "%s%s", i ? " " : "", flag->choice_at(i));
}
