#include "cli/manual/manual.h"
#include "cli/manual/offers.h"

static const char *const offers[OFFER_COUNT] = {
	[OFFER_NOTHING] = " ",
	[OFFER_FILES] = "_files",
	[OFFER_FOLDERS] = "_files -/",
	[OFFER_PIDS] = "_pids",
};

/* Within single quotes, as a part of a specification. */
static void write_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", out);
		else
			fprintf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
	}
}

static void write_flag(FILE *out, const struct flag *flag, const char *name)
{
	fprintf(out, "\t\t'%s%s[", flag->repeats ? "*" : "", name);
	write_escaped(out, flag->help);
	fputc(']', out);
	if (flag->value) {
		fputc(':', out);
		write_escaped(out, flag->value);
		fprintf(out, ":%s", flag->choice_at ? "(" : offers[offer_for_flag(flag)]);
		offer_write_choices(out, flag);
	}
	fputs(flag->choice_at ? ")' \\\n" : "' \\\n", out);
}

static void write_command_case(FILE *out, const struct command *command)
{
	fprintf(out, "%s)\n\t_arguments -S \\\n", command->name);
	for (size_t i = 0; flag_at(i); i++) {
		const struct flag *flag = flag_at(i);
		if (!flag_applies_to(flag, command))
			continue;
		write_flag(out, flag, flag->name);
		if (flag->short_name)
			write_flag(out, flag, flag->short_name);
	}
	if (command->operands_end_flags)
		fputs("\t\t'*::command:_normal' ;;\n", out);
	else
		fprintf(out, "\t\t'*:operand:%s' ;;\n", offers[offer_for_operands(command)]);
}

void manual_write_zsh(FILE *out)
{
	fputs("#compdef pythia\n\nlocal -a subcommands=(\n", out);
	for (size_t i = 0; command_at(i); i++) {
		fprintf(out, "\t'%s:", command_at(i)->name);
		write_escaped(out, command_at(i)->summary);
		fputs("'\n", out);
	}
	fputs(")\n"
	      "if ((CURRENT == 2)); then\n"
	      "\t_describe command subcommands\n"
	      "\treturn\n"
	      "fi\n"
	      "shift words\n"
	      "((CURRENT--))\n"
	      "case $words[1] in\n",
	      out);
	for (size_t i = 0; command_at(i); i++)
		write_command_case(out, command_at(i));
	fputs("esac\n", out);
}
