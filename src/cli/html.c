#include "cli/html.h"

#define NAMES_SHOWN 3

struct dossier_material html_material_of(const struct input *input)
{
	return (struct dossier_material){
		.config = &input->config,
		.selection = &input->selection,
		.baseline = input->baseline,
		.report = &input->report,
	};
}

/* A report is passed around, so it tells no more of a path than its last part. */
static void append_input(struct buffer *out, const char *argument)
{
	struct arena arena = { 0 };
	const char *name = input_public_name(argument, &arena);
	const char *file = basename(name);
	if (strcmp(name, "-") == 0)
		name = "standard input";
	else if (*file && !strstr(name, "://"))
		name = file;
	buffer_printf(out, "%s", name);
	arena_free(&arena);
}

void html_describe_subject(struct buffer *out, const struct options *options)
{
	if (options->program) {
		append_input(out, options->program[0]);
		return;
	}
	vec_for_each(pid, &options->pids)
		buffer_printf(out, "%s%d", out->length ? ", " : "pid ", *pid);
	if (options->pids.count)
		return;
	if (options->before) {
		append_input(out, options->before);
		buffer_printf(out, " against ");
	}
	for (size_t i = 0; i < MIN(options->inputs.count, NAMES_SHOWN); i++) {
		buffer_printf(out, "%s", i ? ", " : "");
		append_input(out, options->inputs.items[i]);
	}
	if (options->inputs.count > NAMES_SHOWN)
		buffer_printf(out, " and %zu more", options->inputs.count - NAMES_SHOWN);
}

int html_write(const struct options *options, struct dossier_material material, struct error *err)
{
	if (!options->html)
		return 0;
	struct output output;
	return output_open(&output, options->html, err)
	               ?: html_write_to(&output, options, material, err);
}

int html_write_to(struct output *output, const struct options *options,
                  struct dossier_material material, struct error *err)
{
	struct buffer subject = { 0 };
	html_describe_subject(&subject, options);
	struct input empty = { .config = config_default() };
	material.config = material.config ?: &empty.config;
	material.selection = material.selection ?: &empty.selection;
	material.report = material.report ?: &empty.report;
	material.command = options->command;
	material.subject = buffer_slice(&subject).data;
	dossier_write_html(output->stream, &material);
	buffer_free(&subject);
	config_free(&empty.config);
	return output_close(output, err);
}
