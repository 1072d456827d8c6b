#include "cli/manual/manual.h"
#include "cli/manual/offers.h"

static const char *const offers[OFFER_COUNT] = {
	[OFFER_NOTHING] = "",
	[OFFER_FILES] = "compopt -o default",
	[OFFER_FOLDERS] = "compopt -o dirnames",
	[OFFER_PIDS] = "words=$(cd /proc && echo [0-9]*)",
};

static void write_value_cases(FILE *out)
{
	for (size_t i = 0; flag_at(i); i++) {
		const struct flag *flag = flag_at(i);
		if (!flag->value)
			continue;
		fprintf(out, "\t*:%s%s%s) ", flag->name, flag->short_name ? " | *:" : "",
		        flag->short_name ?: "");
		if (flag->choice_at) {
			fputs("words='", out);
			offer_write_choices(out, flag);
			fputs("' ;;\n", out);
		} else {
			fprintf(out, "%s ;;\n", offers[offer_for_flag(flag)]);
		}
	}
}

static void write_command_case(FILE *out, const struct command *command)
{
	fprintf(out, "\t%s:*)\n\t\tif [[ $2 == -* ]]; then\n\t\t\twords='", command->name);
	for (size_t i = 0; flag_at(i); i++) {
		if (flag_applies_to(flag_at(i), command))
			fprintf(out, " %s", flag_at(i)->name);
	}
	fputs("'\n", out);
	if (offer_for_operands(command) != OFFER_NOTHING)
		fprintf(out, "\t\telse\n\t\t\t%s\n", offers[offer_for_operands(command)]);
	fputs("\t\tfi ;;\n", out);
}

void manual_write_bash(FILE *out)
{
	fputs("_pythia() {\n"
	      "\tlocal words='' command=''\n"
	      "\t((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}\n"
	      "\tcase $command:$3 in\n"
	      "\t:* | help:help) words='help",
	      out);
	for (size_t i = 0; command_at(i); i++)
		fprintf(out, " %s", command_at(i)->name);
	fputs("' ;;\n", out);
	write_value_cases(out);
	for (size_t i = 0; command_at(i); i++)
		write_command_case(out, command_at(i));
	fputs("\tesac\n"
	      "\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
	      "}\n"
	      "complete -F _pythia pythia\n",
	      out);
}
