#include "cli/manual/manual.h"
#include "cli/manual/offers.h"

static const char *const offers[OFFER_COUNT] = {
	[OFFER_NOTHING] = "-f",
	[OFFER_FILES] = "-F",
	[OFFER_FOLDERS] = "-f -a '(__fish_complete_directories)'",
	[OFFER_PIDS] = "-f -a '(__fish_complete_pids)'",
};

static void write_description(FILE *out, const char *text)
{
	fputs(" -d '", out);
	for (; *text; text++)
		fprintf(out, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
	fputs("'\n", out);
}

static void write_command(FILE *out, const struct command *command)
{
	fprintf(out, "complete -c pythia -n '__fish_seen_subcommand_from %s' %s\n", command->name,
	        offers[offer_for_operands(command)]);
	fprintf(out, "complete -c pythia -n __fish_use_subcommand -f -a %s", command->name);
	write_description(out, command->summary);
}

static void write_flag(FILE *out, const struct flag *flag)
{
	fputs("complete -c pythia -n '__fish_seen_subcommand_from", out);
	for (size_t i = 0; command_at(i); i++) {
		if (flag_applies_to(flag, command_at(i)))
			fprintf(out, " %s", command_at(i)->name);
	}
	fprintf(out, "' -l %s", flag->name + strlen("--"));
	if (flag->short_name)
		fprintf(out, " -s %s", flag->short_name + strlen("-"));
	if (flag->choice_at) {
		fputs(" -r -f -a '", out);
		offer_write_choices(out, flag);
		fputc('\'', out);
	} else if (flag->value) {
		fprintf(out, " -r %s", offers[offer_for_flag(flag)]);
	}
	write_description(out, flag->help);
}

void manual_write_fish(FILE *out)
{
	for (size_t i = 0; command_at(i); i++)
		write_command(out, command_at(i));
	for (size_t i = 0; flag_at(i); i++)
		write_flag(out, flag_at(i));
}
