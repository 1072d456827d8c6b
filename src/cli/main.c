#include "base/suggestion.h"
#include "base/text.h"
#include "cli/audited.h"
#include "cli/help.h"

const struct command *command_at(size_t index)
{
	static const struct command *const commands[] = {
		&command_run,       &command_attach, &command_analyze, &command_compare,
		&command_anomalies, &command_model,  &command_query,   &command_points,
		&command_replay,    &command_path,   &command_convert, &command_serve,
		&command_node,      &command_doctor, &command_status,  &command_detach,
		&command_manual,
	};
	return index < ARRAY_LEN(commands) ? commands[index] : NULL;
}

static const struct command *find_command(const char *name)
{
	struct suggestion suggestion = { .typed = slice_of(name) };
	for (size_t i = 0; command_at(i); i++) {
		if (strcmp(name, command_at(i)->name) == 0)
			return command_at(i);
		suggestion_offer(&suggestion, command_at(i)->name);
	}
	text_print(stderr, "pythia: unknown command '%s'; ", name);
	if (suggestion.best)
		fprintf(stderr, "did you mean %s?\n", suggestion.best);
	else
		fputs("see pythia --help\n", stderr);
	return NULL;
}

static int run_command(const struct command *command, char *const *arguments)
{
	struct options options;
	struct error err;
	int status = STATUS_OK;
	if (options_parse(&options, command, arguments, &err)) {
		text_print_line(stderr, "pythia: %s", err.message);
		fprintf(stderr, "See pythia %s --help.\n", command->name);
		status = STATUS_USAGE;
	} else if (options.help) {
		help_write_command(stdout, command);
	} else if (options.version) {
		help_write_version(stdout);
	} else {
		status = audited_run(command, &options, &err);
	}
	options_free(&options);

	if (status >= 0)
		return status;
	text_print_line(stderr, "pythia: %s", err.message);
	return STATUS_FAILED;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		help_write_overview(stderr);
		return STATUS_USAGE;
	}
	struct slice first = slice_of(argv[1]);
	if (slice_is(first, "--version")) {
		help_write_version(stdout);
		return STATUS_OK;
	}
	bool wants_help =
		slice_is(first, "--help") || slice_is(first, "-h") || slice_is(first, "help");
	if (wants_help && argc == 2) {
		help_write_overview(stdout);
		return STATUS_OK;
	}

	const struct command *command = find_command(argv[1 + wants_help]);
	if (!command)
		return STATUS_USAGE;
	if (!wants_help)
		return run_command(command, argv + 2);
	help_write_command(stdout, command);
	return STATUS_OK;
}
