/* pythia(1), in roff. */
#include "cli/flags.h"
#include "cli/manual/manual.h"

static const char *const opening =
	".TH PYTHIA 1 \"\" \"pythia " PYTHIA_VERSION "\"\n"
	".ad l\n"
	".SH NAME\n"
	"pythia \\- find out why some requests are slow\n"
	".SH SYNOPSIS\n"
	".B pythia\n"
	".I COMMAND\n"
	"[flags] ...\n"
	".SH DESCRIPTION\n"
	"Pythia finds where requests that should be alike differ, turns on instrumentation\n"
	"just there, from service to function to kernel, and names the cause.\n"
	"It works on unmodified native programs, on programs that use its C SDK, and on\n"
	"OpenTelemetry, Jaeger and Zipkin traces.\n"
	".PP\n"
	"An INPUT is a file, a folder, a URL, or \\- for standard input.\n";

static const char *const closing =
	".SH EXIT STATUS\n"
	"0 if it ran, with or without findings; 1 if it failed; 2 for wrong usage.\n"
	"With \\-\\-fail\\-on\\-finding, 3 if there are findings and 4 if the result is\n"
	"inconclusive.\n"
	"\\fBrun\\fR passes on the status of a program that failed by itself.\n"
	".SH SEE ALSO\n"
	"The whole manual starts at README.md, which is installed in share/doc/pythia\\-trace.\n";

static void write_escaped(FILE *out, const char *text)
{
	fputs("\\&", out); /* so that a leading dot is no request */
	for (; *text; text++) {
		if (*text == '-')
			fputs("\\-", out);
		else if (*text == '\'')
			fputs("\\(aq", out);
		else if (*text == '\\')
			fputs("\\e", out);
		else if (*text == '~')
			fputs("\\(ti", out);
		else
			fputc(*text, out);
	}
}

static void write_command(FILE *out, const struct command *command)
{
	fprintf(out, ".TP\n\\fB%s\\fR ", command->name);
	write_escaped(out, command->operands);
	fputc('\n', out);
	write_escaped(out, command->summary);
	fprintf(out, ".\n.IP\n.EX\npythia %s ", command->name);
	write_escaped(out, command->example);
	fputs("\n.EE\n", out);
}

static void write_takers(FILE *out, const struct flag *flag)
{
	const char *separator = "For ";
	for (size_t i = 0; command_at(i); i++) {
		if (flag_applies_to(flag, command_at(i))) {
			fprintf(out, "%s\\fB%s\\fR", separator, command_at(i)->name);
			separator = ", ";
		}
	}
	fputs(".\n", out);
}

static void write_flag(FILE *out, const struct flag *flag)
{
	fputs(".TP\n\\fB", out);
	if (flag->short_name) {
		write_escaped(out, flag->short_name);
		fputs(", ", out);
	}
	write_escaped(out, flag->name);
	fputs("\\fI ", out);
	write_escaped(out, flag->value ?: "");
	fputs("\\fR\n", out);
	write_escaped(out, flag->help);
	fputs(flag->repeats ? " (repeatable)\n.br\n" : "\n.br\n", out);
	if (flag->group & FLAGS_COMMON)
		fputs("For all commands.\n", out);
	else
		write_takers(out, flag);
}

void manual_write_page(FILE *out)
{
	fputs(opening, out);
	fputs(".SH COMMANDS\n", out);
	for (size_t i = 0; command_at(i); i++)
		write_command(out, command_at(i));
	fputs(".SH OPTIONS\n", out);
	for (size_t i = 0; flag_at(i); i++)
		write_flag(out, flag_at(i));
	fputs(closing, out);
}
