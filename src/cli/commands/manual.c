#include "cli/manual/manual.h"
#include "cli/command.h"
#include "cli/output.h"

struct form {
	const char *name;
	void (*write)(FILE *out);
};

/* NULL unless the operands name one. */
static const struct form *form_in(const string_list *operands)
{
	static const struct form forms[] = {
		{ "man", manual_write_page },
		{ "bash", manual_write_bash },
		{ "zsh", manual_write_zsh },
		{ "fish", manual_write_fish },
	};
	for (size_t i = 0; operands->count == 1 && i < ARRAY_LEN(forms); i++) {
		if (strcmp(operands->items[0], forms[i].name) == 0)
			return &forms[i];
	}
	return NULL;
}

static int check_operands(const struct options *options, struct error *err)
{
	if (!form_in(&options->inputs))
		return error_set(err, -EINVAL, "manual takes one of man, bash, zsh and fish");
	return 0;
}

static int run(const struct options *options, struct error *err)
{
	struct output output;
	int rc = output_open(&output, options->output, err);
	if (rc)
		return rc;
	form_in(&options->inputs)->write(output.stream);
	return output_close(&output, err);
}

const struct command command_manual = {
	.name = "manual",
	.operands = "man|bash|zsh|fish",
	.summary = "Write the manual page, or the completions for a shell",
	.example = "man | man -l -",
	.check_operands = check_operands,
	.run = run,
};
