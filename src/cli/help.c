#include "cli/help.h"

#include "cli/flags.h"

#define FLAG_WIDTH 26

void help_write_overview(FILE *out)
{
	fputs("Pythia finds out why some requests are slow.\n\n"
	      "Usage: pythia COMMAND [flags] ...\n\n",
	      out);
	for (size_t i = 0; command_at(i); i++)
		fprintf(out, "  %-9s %s\n", command_at(i)->name, command_at(i)->summary);
	fputs("\n`pythia COMMAND --help` lists a command's flags.\n", out);
}

static void write_flag(FILE *out, const struct flag *flag)
{
	int width =
		fprintf(out, "  %s%s%s %s", flag->short_name ? flag->short_name : "",
	                flag->short_name ? ", " : "", flag->name, flag->value ? flag->value : "");
	fprintf(out, "%*s%s%s\n", MAX(FLAG_WIDTH - width, 1), "", flag->help,
	        flag->repeats ? " (repeatable)" : "");
}

void help_write_command(FILE *out, const struct command *command)
{
	fprintf(out, "%s.\n\nUsage: pythia %s [flags] %s\n\n", command->summary, command->name,
	        command->operands);
	for (size_t i = 0; flag_at(i); i++) {
		if (flag_applies_to(flag_at(i), command))
			write_flag(out, flag_at(i));
	}
	if (command->flag_groups & FLAGS_CONVERT) {
		fputs("\nFormats:\n", out);
		for (size_t i = 0; trace_writer_at(i); i++)
			fprintf(out, "  %-11s %s\n", trace_writer_at(i)->name,
			        trace_writer_at(i)->summary);
	}
	if (command->flag_groups & FLAGS_INPUT)
		fputs("\nAn INPUT is a file, a folder, a URL or - for standard input: OTLP,\n"
		      "Jaeger, Zipkin, OSProfiler, CTF, a CSV table of spans or an event log;\n"
		      "plain, gzip or zstd.\n",
		      out);
	fprintf(out, "\nExample: pythia %s %s\n", command->name, command->example);
}

void help_write_version(FILE *out)
{
	fputs("pythia " PYTHIA_VERSION "\n", out);
}
